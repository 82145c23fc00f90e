AWSTemplateFormatVersion: "2010-09-09"
Description: facetscore's judge, vLLM on GPUs in a private network, scaled by the depth of the score queues

Parameters:
  AppStack:
    Type: String
    Default: facetscore
    Description: The stack whose queues are watched. It need not exist yet.
  JudgeModel:
    Type: String
    Default: Qwen/Qwen3-8B
  VllmImage:
    Type: String
    Default: vllm/vllm-openai:v0.33.0
  MinGpus:
    Type: Number
    Default: 0
    MinValue: 0
    Description: At 0 an idle judge costs no GPU time, and new work waits while one starts.
  MaxGpus:
    Type: Number
    Default: 1
    MinValue: 1
    Description: Raise ScorerConcurrency with it.
  Ami:
    Type: AWS::SSM::Parameter::Value<AWS::EC2::Image::Id>
    Default: /aws/service/ecs/optimized-ami/amazon-linux-2023/gpu/recommended/image_id

Resources:
  # The network. Nothing in it can be reached from outside. The NAT gateway lets the GPUs fetch their image and
  # weights, and the functions reach SQS, EventBridge, SNS and Secrets Manager.

  Vpc:
    Type: AWS::EC2::VPC
    Properties: {CidrBlock: 10.42.0.0/16, EnableDnsSupport: true, EnableDnsHostnames: true}

  Public:
    Type: AWS::EC2::Subnet
    Properties: {VpcId: !Ref Vpc, CidrBlock: 10.42.0.0/24, AvailabilityZone: !Select [0, !GetAZs ""]}

  PrivateA:
    Type: AWS::EC2::Subnet
    Properties: {VpcId: !Ref Vpc, CidrBlock: 10.42.16.0/20, AvailabilityZone: !Select [0, !GetAZs ""]}

  PrivateB:
    Type: AWS::EC2::Subnet
    Properties: {VpcId: !Ref Vpc, CidrBlock: 10.42.32.0/20, AvailabilityZone: !Select [1, !GetAZs ""]}

  Internet:
    Type: AWS::EC2::InternetGateway

  InternetAttachment:
    Type: AWS::EC2::VPCGatewayAttachment
    Properties: {VpcId: !Ref Vpc, InternetGatewayId: !Ref Internet}

  NatAddress:
    Type: AWS::EC2::EIP
    DependsOn: InternetAttachment
    Properties: {Domain: vpc}

  Nat:
    Type: AWS::EC2::NatGateway
    Properties: {SubnetId: !Ref Public, AllocationId: !GetAtt NatAddress.AllocationId}

  PublicTable:
    Type: AWS::EC2::RouteTable
    Properties: {VpcId: !Ref Vpc}

  PrivateTable:
    Type: AWS::EC2::RouteTable
    Properties: {VpcId: !Ref Vpc}

  PublicWayOut:
    Type: AWS::EC2::Route
    DependsOn: InternetAttachment
    Properties: {RouteTableId: !Ref PublicTable, DestinationCidrBlock: 0.0.0.0/0, GatewayId: !Ref Internet}

  PrivateWayOut:
    Type: AWS::EC2::Route
    Properties: {RouteTableId: !Ref PrivateTable, DestinationCidrBlock: 0.0.0.0/0, NatGatewayId: !Ref Nat}

  PublicRoutes:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Properties: {SubnetId: !Ref Public, RouteTableId: !Ref PublicTable}

  PrivateARoutes:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Properties: {SubnetId: !Ref PrivateA, RouteTableId: !Ref PrivateTable}

  PrivateBRoutes:
    Type: AWS::EC2::SubnetRouteTableAssociation
    Properties: {SubnetId: !Ref PrivateB, RouteTableId: !Ref PrivateTable}

  # These two are free, and keep conversations and scores off the NAT gateway.
  S3Endpoint:
    Type: AWS::EC2::VPCEndpoint
    Properties:
      VpcId: !Ref Vpc
      ServiceName: !Sub com.amazonaws.${AWS::Region}.s3
      RouteTableIds: [!Ref PrivateTable]

  DynamoEndpoint:
    Type: AWS::EC2::VPCEndpoint
    Properties:
      VpcId: !Ref Vpc
      ServiceName: !Sub com.amazonaws.${AWS::Region}.dynamodb
      RouteTableIds: [!Ref PrivateTable]

  # vLLM's key guards only /v1, and the judge also calls /tokenize, /detokenize and /metrics.
  # So only members of the client group reach the load balancer, and only it reaches the GPUs.

  ClientGroup:
    Type: AWS::EC2::SecurityGroup
    Properties: {VpcId: !Ref Vpc, GroupDescription: Functions that may call the judge}

  BalancerGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      VpcId: !Ref Vpc
      GroupDescription: The load balancer of the judge
      SecurityGroupIngress:
        - {Description: Functions, IpProtocol: tcp, FromPort: 8000, ToPort: 8000, SourceSecurityGroupId: !Ref ClientGroup}

  GpuGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      VpcId: !Ref Vpc
      GroupDescription: The GPUs of the judge
      SecurityGroupIngress:
        - {Description: Balancer, IpProtocol: tcp, FromPort: 8000, ToPort: 8000, SourceSecurityGroupId: !Ref BalancerGroup}

  Balancer:
    Type: AWS::ElasticLoadBalancingV2::LoadBalancer
    # checkov:skip=CKV_AWS_91:Only our functions reach it, and they log their calls.
    Properties:
      Scheme: internal
      Subnets: [!Ref PrivateA, !Ref PrivateB]
      SecurityGroups: [!Ref BalancerGroup]
      LoadBalancerAttributes:
        - {Key: idle_timeout.timeout_seconds, Value: "180"}
        - {Key: routing.http.drop_invalid_header_fields.enabled, Value: "true"}

  Targets:
    Type: AWS::ElasticLoadBalancingV2::TargetGroup
    Properties:
      VpcId: !Ref Vpc
      Protocol: HTTP
      Port: 8000
      HealthCheckPath: /health
      HealthCheckIntervalSeconds: 15
      HealthyThresholdCount: 2
      UnhealthyThresholdCount: 4
      TargetGroupAttributes:
        # A function stays with one replica, whose cache holds the turn that it is asking about.
        - {Key: stickiness.enabled, Value: "true"}
        - {Key: stickiness.type, Value: lb_cookie}
        - {Key: deregistration_delay.timeout_seconds, Value: "60"}

  Listener:
    Type: AWS::ElasticLoadBalancingV2::Listener
    # checkov:skip=CKV_AWS_2:A private name can have no public certificate; the traffic stays in this VPC.
    # checkov:skip=CKV_AWS_103:As above: there is no TLS on this hop.
    Properties:
      LoadBalancerArn: !Ref Balancer
      Protocol: HTTP
      Port: 8000
      DefaultActions: [{Type: forward, TargetGroupArn: !Ref Targets}]

  # vLLM: one container on each instance.

  ApiKey:
    Type: AWS::SecretsManager::Secret
    # checkov:skip=CKV_AWS_149:Encrypted with the KMS key that AWS manages.
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      GenerateSecretString: {PasswordLength: 48, ExcludePunctuation: true}

  Logs:
    Type: AWS::Logs::LogGroup
    # checkov:skip=CKV_AWS_158:vLLM logs no prompts by default; CloudWatch's own key encrypts the rest.
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties: {RetentionInDays: 30}

  Cluster:
    Type: AWS::ECS::Cluster
    # checkov:skip=CKV_AWS_65:Container Insights is billed, and no alarm would use it.
    Properties: {}

  ExecutionRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: ecs-tasks.amazonaws.com}, Action: sts:AssumeRole}]
      Policies:
        - PolicyName: start
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: [secretsmanager:GetSecretValue], Resource: !Ref ApiKey}
              - {Effect: Allow, Action: [logs:CreateLogStream, logs:PutLogEvents], Resource: !GetAtt Logs.Arn}

  Task:
    Type: AWS::ECS::TaskDefinition
    Properties:
      ExecutionRoleArn: !GetAtt ExecutionRole.Arn
      NetworkMode: bridge
      Volumes: [{Name: cache, Host: {SourcePath: /var/cache/vllm}}]
      ContainerDefinitions:
        - Name: vllm
          Image: !Ref VllmImage
          Command: [--model, !Ref JudgeModel, --max-model-len, "8192", --gpu-memory-utilization, "0.92"]
          MemoryReservation: 12000
          ResourceRequirements: [{Type: GPU, Value: "1"}]
          LinuxParameters: {SharedMemorySize: 2048}
          PortMappings: [{ContainerPort: 8000, HostPort: 8000}]
          MountPoints: [{SourceVolume: cache, ContainerPath: /root/.cache}]
          Environment:
            - {Name: VLLM_NO_USAGE_STATS, Value: "1"}
            # Longer than the load balancer's, which would otherwise reuse closed connections.
            - {Name: VLLM_HTTP_TIMEOUT_KEEP_ALIVE, Value: "200"}
          Secrets: [{Name: VLLM_API_KEY, ValueFrom: !Ref ApiKey}]
          LogConfiguration:
            LogDriver: awslogs
            Options: {awslogs-group: !Ref Logs, awslogs-region: !Ref AWS::Region, awslogs-stream-prefix: vllm}

  Service:
    Type: AWS::ECS::Service
    DependsOn: [Listener, Gpus]
    Properties:
      Cluster: !Ref Cluster
      TaskDefinition: !Ref Task
      LaunchType: EC2
      SchedulingStrategy: DAEMON
      HealthCheckGracePeriodSeconds: 1200
      LoadBalancers: [{ContainerName: vllm, ContainerPort: 8000, TargetGroupArn: !Ref Targets}]

  InstanceRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: ec2.amazonaws.com}, Action: sts:AssumeRole}]
      ManagedPolicyArns:
        - !Sub arn:${AWS::Partition}:iam::aws:policy/service-role/AmazonEC2ContainerServiceforEC2Role

  InstanceProfile:
    Type: AWS::IAM::InstanceProfile
    Properties: {Roles: [!Ref InstanceRole]}

  Instance:
    Type: AWS::EC2::LaunchTemplate
    Properties:
      LaunchTemplateData:
        ImageId: !Ref Ami
        IamInstanceProfile: {Arn: !GetAtt InstanceProfile.Arn}
        SecurityGroupIds: [!Ref GpuGroup]
        # One hop: the container cannot get the instance's credentials.
        MetadataOptions: {HttpTokens: required, HttpPutResponseHopLimit: 1}
        BlockDeviceMappings:
          - {DeviceName: /dev/xvda, Ebs: {VolumeType: gp3, VolumeSize: 120, Throughput: 500, Encrypted: true}}
        UserData:
          Fn::Base64: !Sub |
            #!/bin/bash
            echo ECS_CLUSTER=${Cluster} >> /etc/ecs/ecs.config
            echo ECS_ENABLE_GPU_SUPPORT=true >> /etc/ecs/ecs.config

  Gpus:
    Type: AWS::AutoScaling::AutoScalingGroup
    DependsOn: [PrivateWayOut, PublicWayOut, PublicRoutes, PrivateARoutes, PrivateBRoutes]
    Properties:
      MinSize: !Ref MinGpus
      MaxSize: !Ref MaxGpus
      VPCZoneIdentifier: [!Ref PrivateA, !Ref PrivateB]
      MixedInstancesPolicy:
        LaunchTemplate:
          LaunchTemplateSpecification:
            LaunchTemplateId: !Ref Instance
            Version: !GetAtt Instance.LatestVersionNumber
          # Each has one GPU of 24 GB: an L4, or failing that an A10G.
          Overrides: [{InstanceType: g6.xlarge}, {InstanceType: g5.xlarge}]

  # Scaling. Messages that wait for the judge are mostly held between tries, so those count too.

  ScaleUp:
    Type: AWS::AutoScaling::ScalingPolicy
    Properties:
      AutoScalingGroupName: !Ref Gpus
      PolicyType: StepScaling
      AdjustmentType: ExactCapacity
      StepAdjustments:
        - {MetricIntervalLowerBound: 0, MetricIntervalUpperBound: 5000, ScalingAdjustment: 1}
        - {MetricIntervalLowerBound: 5000, MetricIntervalUpperBound: 20000, ScalingAdjustment: 2}
        - {MetricIntervalLowerBound: 20000, ScalingAdjustment: !Ref MaxGpus}

  ScaleDown:
    Type: AWS::AutoScaling::ScalingPolicy
    Properties:
      AutoScalingGroupName: !Ref Gpus
      PolicyType: StepScaling
      AdjustmentType: ExactCapacity
      StepAdjustments: [{MetricIntervalUpperBound: 0, ScalingAdjustment: !Ref MinGpus}]

  Busy:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Turns are waiting for the judge.
      Metrics:
        - {Id: depth, Expression: SUM(METRICS())}
        - Id: bulk_waiting
          ReturnData: false
          MetricStat:
            Stat: Maximum
            Period: 60
            Metric:
              Namespace: AWS/SQS
              MetricName: ApproximateNumberOfMessagesVisible
              Dimensions: [{Name: QueueName, Value: !Sub "${AppStack}-score"}]
        - Id: bulk_held
          ReturnData: false
          MetricStat:
            Stat: Maximum
            Period: 60
            Metric:
              Namespace: AWS/SQS
              MetricName: ApproximateNumberOfMessagesNotVisible
              Dimensions: [{Name: QueueName, Value: !Sub "${AppStack}-score"}]
        - Id: live_waiting
          ReturnData: false
          MetricStat:
            Stat: Maximum
            Period: 60
            Metric:
              Namespace: AWS/SQS
              MetricName: ApproximateNumberOfMessagesVisible
              Dimensions: [{Name: QueueName, Value: !Sub "${AppStack}-live_score"}]
        - Id: live_held
          ReturnData: false
          MetricStat:
            Stat: Maximum
            Period: 60
            Metric:
              Namespace: AWS/SQS
              MetricName: ApproximateNumberOfMessagesNotVisible
              Dimensions: [{Name: QueueName, Value: !Sub "${AppStack}-live_score"}]
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      EvaluationPeriods: 1
      TreatMissingData: notBreaching
      AlarmActions: [!Ref ScaleUp]

  Idle:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: No turn has waited or been scored for half an hour.
      Metrics:
        - {Id: activity, Expression: "SUM(FILL(METRICS(), 0))"}
        - Id: bulk_waiting
          ReturnData: false
          MetricStat:
            Stat: Maximum
            Period: 300
            Metric:
              Namespace: AWS/SQS
              MetricName: ApproximateNumberOfMessagesVisible
              Dimensions: [{Name: QueueName, Value: !Sub "${AppStack}-score"}]
        - Id: bulk_held
          ReturnData: false
          MetricStat:
            Stat: Maximum
            Period: 300
            Metric:
              Namespace: AWS/SQS
              MetricName: ApproximateNumberOfMessagesNotVisible
              Dimensions: [{Name: QueueName, Value: !Sub "${AppStack}-score"}]
        - Id: bulk_done
          ReturnData: false
          MetricStat:
            Stat: Maximum
            Period: 300
            Metric:
              Namespace: AWS/SQS
              MetricName: NumberOfMessagesDeleted
              Dimensions: [{Name: QueueName, Value: !Sub "${AppStack}-score"}]
        - Id: live_waiting
          ReturnData: false
          MetricStat:
            Stat: Maximum
            Period: 300
            Metric:
              Namespace: AWS/SQS
              MetricName: ApproximateNumberOfMessagesVisible
              Dimensions: [{Name: QueueName, Value: !Sub "${AppStack}-live_score"}]
        - Id: live_held
          ReturnData: false
          MetricStat:
            Stat: Maximum
            Period: 300
            Metric:
              Namespace: AWS/SQS
              MetricName: ApproximateNumberOfMessagesNotVisible
              Dimensions: [{Name: QueueName, Value: !Sub "${AppStack}-live_score"}]
        - Id: live_done
          ReturnData: false
          MetricStat:
            Stat: Maximum
            Period: 300
            Metric:
              Namespace: AWS/SQS
              MetricName: NumberOfMessagesDeleted
              Dimensions: [{Name: QueueName, Value: !Sub "${AppStack}-live_score"}]
      ComparisonOperator: LessThanOrEqualToThreshold
      Threshold: 0
      EvaluationPeriods: 6
      AlarmActions: [!Ref ScaleDown]

# Named as template.yaml's parameters.
Outputs:
  JudgeUrl:
    Value: !Sub http://${Balancer.DNSName}:8000
  JudgeModel:
    Value: !Ref JudgeModel
  JudgeSecretArn:
    Value: !Ref ApiKey
  JudgeSubnets:
    Value: !Sub ${PrivateA},${PrivateB}
  JudgeClientGroup:
    Value: !Ref ClientGroup
