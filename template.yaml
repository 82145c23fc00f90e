AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: facetscore, which scores each turn of a conversation on the facets that matter to it

Parameters:
  Judge:
    Type: String
    Default: vllm
    AllowedValues: [vllm, ollama, llamacpp]
  JudgeUrl:
    Type: String
    AllowedPattern: https?://.+
    Description: The judge server's address.
  JudgeModel:
    Type: String
    Default: ""
    Description: The model's name on that server. Blank for the judge's default.
  JudgeSecretArn:
    Type: String
    Default: ""
    Description: A Secrets Manager secret whose whole value is the server's API key.
  JudgeSubnets:
    Type: String
    Default: ""
    Description: For a judge on a private network, subnet ids with commas. They need a way to AWS services.
  JudgeClientGroup:
    Type: String
    Default: ""
    Description: With JudgeSubnets, a security group that the judge lets in.
  ScorerConcurrency:
    Type: Number
    Default: 8
    MinValue: 2
    MaxValue: 1000
    Description: Turns of uploads before the judge at once. The webhook has two more of its own.
  JobsPerMessage:
    Type: Number
    Default: 200
    MinValue: 1
    MaxValue: 1000
    Description: Most facets in one message. At the default a turn is one message, and is read once.
  TopK:
    Type: String
    Default: "40"
    AllowedPattern: "[0-9]+|all"
    Description: Most facets a turn beyond the pinned ones.
  Explain:
    Type: String
    Default: notable
    AllowedValues: [none, notable, all]
  SamplePercent:
    Type: Number
    Default: 100
    MinValue: 0
    MaxValue: 100
    Description: The share of conversations that are scored.
  AlertRules:
    Type: String
    Default: self-harm>=4
    AllowedPattern: "^$|^[a-z0-9][a-z0-9._-]*(>=[1-5]|<=[1-5]|=[1-5]|>[1-4]|<[2-5])(, ?[a-z0-9][a-z0-9._-]*(>=[1-5]|<=[1-5]|=[1-5]|>[1-4]|<[2-5]))*$"
    Description: Rules such as self-harm>=4, with commas.
  AlertEmail:
    Type: String
    Default: ""
    Description: Gets alerts and alarms.
  RetentionDays:
    Type: Number
    Default: 0
    MinValue: 0
    Description: Conversations and uploads are deleted this long after they arrive. 0 keeps them.
  Speakers:
    Type: String
    Default: ""
    Description: Roles for unusual speaker names, such as therapist=assistant,client=user.
  Columns:
    Type: String
    Default: ""
    Description: Meanings for unusual CSV headers, such as text=Utterance.
  AuditorUrl:
    Type: String
    Default: ""
    Description: An OpenAI-compatible endpoint that audits the judge. It is sent samples of conversations.
  AuditorModel:
    Type: String
    Default: ""
    Description: With AuditorUrl, the model's name there. Best a larger one than the judge.
  AuditorSecretArn:
    Type: String
    Default: ""
    Description: A Secrets Manager secret whose whole value is the auditor's API key.
  PromptSchedule:
    Type: String
    Default: evaluate
    AllowedValues: ["off", evaluate, optimize, promote]
    Description: How far the daily run goes. Only with promote does it make a new prompt active.
  EmulatorUrl:
    Type: String
    Default: ""
    Description: Only for `sam local invoke`, whose AWS calls it sends to `make stack`.

Conditions:
  OnEmulator: !Not [!Equals [!Ref EmulatorUrl, ""]]
  InVpc: !And [!Not [!Equals [!Ref JudgeSubnets, ""]], !Not [!Equals [!Ref JudgeClientGroup, ""]]]
  HasJudgeSecret: !Not [!Equals [!Ref JudgeSecretArn, ""]]
  HasAuditorSecret: !Not [!Equals [!Ref AuditorSecretArn, ""]]
  HasAlertEmail: !Not [!Equals [!Ref AlertEmail, ""]]

Globals:
  Function:
    LoggingConfig: {LogGroup: !Ref Logs}
    Environment:
      Variables:
        FACETSCORE_BUCKET: !Ref Bucket
        FACETSCORE_TABLE: !Ref TurnScores
        FACETSCORE_KEYS_TABLE: !Ref Keys
        FACETSCORE_QUEUE_PREFIX: !Sub https://sqs.${AWS::Region}.${AWS::URLSuffix}/${AWS::AccountId}/${AWS::StackName}-
        FACETSCORE_BUS: !Ref Bus
        FACETSCORE_TOPIC: !Ref Topic
        FACETSCORE_INDEX_URI: !Sub s3://${Bucket}/index
        FACETSCORE_HOME: /tmp/facetscore
        FACETSCORE_CACHE: "false"
        FACETSCORE_TOP_K: !Ref TopK
        FACETSCORE_EXPLAIN: !Ref Explain
        FACETSCORE_JOBS_PER_MESSAGE: !Ref JobsPerMessage
        FACETSCORE_SAMPLE_PERCENT: !Ref SamplePercent
        FACETSCORE_ALERT_RULES: !Ref AlertRules
        FACETSCORE_RETENTION_DAYS: !Ref RetentionDays
        FACETSCORE_SPEAKERS: !Ref Speakers
        FACETSCORE_COLUMNS: !Ref Columns
        POWERTOOLS_SERVICE_NAME: !Ref AWS::StackName
        POWERTOOLS_METRICS_NAMESPACE: facetscore
        ORT_DISABLE_TELEMETRY: "1"
        AWS_ENDPOINT_URL: !If [OnEmulator, !Ref EmulatorUrl, !Ref AWS::NoValue]

Resources:
  # Data. It outlives the stack.

  Bucket:
    Type: AWS::S3::Bucket
    # checkov:skip=CKV_AWS_18:Where access logs go is the account's choice; CloudTrail data events cover it.
    DependsOn: NotificationPolicy
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BucketName: !Sub ${AWS::StackName}-${AWS::AccountId}-${AWS::Region}
      VersioningConfiguration: {Status: Enabled}
      BucketEncryption:
        ServerSideEncryptionConfiguration: [{ServerSideEncryptionByDefault: {SSEAlgorithm: AES256}}]
      PublicAccessBlockConfiguration:
        BlockPublicAcls: true
        BlockPublicPolicy: true
        IgnorePublicAcls: true
        RestrictPublicBuckets: true
      LifecycleConfiguration:
        Rules:
          - {Status: Enabled, AbortIncompleteMultipartUpload: {DaysAfterInitiation: 7}}
          # A result is replaced only by a fuller one of the same conversation.
          - {Status: Enabled, Prefix: results/, NoncurrentVersionExpiration: {NoncurrentDays: 1}}
          # Working copies that outlived their messages.
          - {Status: Enabled, Prefix: staging/, ExpirationInDays: 15, NoncurrentVersionExpiration: {NoncurrentDays: 1}}
      NotificationConfiguration:
        QueueConfigurations:
          - Event: s3:ObjectCreated:*
            Queue: !GetAtt UploadsQueue.Arn
            Filter: {S3Key: {Rules: [{Name: prefix, Value: uploads/}]}}
          - Event: s3:ObjectCreated:*
            Queue: !GetAtt CataloguesQueue.Arn
            Filter: {S3Key: {Rules: [{Name: prefix, Value: facets/}]}}

  BucketPolicy:
    Type: AWS::S3::BucketPolicy
    Properties:
      Bucket: !Ref Bucket
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Deny
            Principal: "*"
            Action: s3:*
            Resource: [!GetAtt Bucket.Arn, !Sub "${Bucket.Arn}/*"]
            Condition: {Bool: {aws:SecureTransport: "false"}}

  TurnScores:
    Type: AWS::DynamoDB::Table
    # checkov:skip=CKV_AWS_119:Encrypted with the KMS key that AWS manages.
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      TableName: !Sub ${AWS::StackName}-TurnScores
      BillingMode: PAY_PER_REQUEST
      SSESpecification: {SSEEnabled: true, SSEType: KMS}
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true, RecoveryPeriodInDays: 7}
      KeySchema: [{AttributeName: pk, KeyType: HASH}, {AttributeName: sk, KeyType: RANGE}]
      AttributeDefinitions:
        - {AttributeName: pk, AttributeType: S}
        - {AttributeName: sk, AttributeType: S}
        - {AttributeName: listing, AttributeType: S}
        - {AttributeName: position, AttributeType: S}
      GlobalSecondaryIndexes:
        - IndexName: Listings
          KeySchema: [{AttributeName: listing, KeyType: HASH}, {AttributeName: position, KeyType: RANGE}]
          Projection: {ProjectionType: ALL}

  Keys:
    Type: AWS::DynamoDB::Table
    # checkov:skip=CKV_AWS_119:Encrypted with the KMS key that AWS manages.
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      TableName: !Sub ${AWS::StackName}-Keys
      BillingMode: PAY_PER_REQUEST
      SSESpecification: {SSEEnabled: true, SSEType: KMS}
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true, RecoveryPeriodInDays: 7}
      KeySchema: [{AttributeName: pk, KeyType: HASH}, {AttributeName: sk, KeyType: RANGE}]
      AttributeDefinitions:
        - {AttributeName: pk, AttributeType: S}
        - {AttributeName: sk, AttributeType: S}

  # Queues. A visibility timeout is six times its function's, but a handler that fails sets its own wait,
  # which doubles from 10 s to 15 min. So 100 receives outlast a judge outage of 23 hours.

  UploadsQueue:
    Type: AWS::SQS::Queue
    # checkov:skip=CKV_AWS_27:Encrypted with SQS's own key, which the check overlooks.
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      QueueName: !Sub ${AWS::StackName}-uploads
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 1209600
      VisibilityTimeout: 5400
      RedrivePolicy: {deadLetterTargetArn: !GetAtt DeadLetters.Arn, maxReceiveCount: 10}

  CataloguesQueue:
    Type: AWS::SQS::Queue
    # checkov:skip=CKV_AWS_27:Encrypted with SQS's own key, which the check overlooks.
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      QueueName: !Sub ${AWS::StackName}-catalogues
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 1209600
      VisibilityTimeout: 5400
      RedrivePolicy: {deadLetterTargetArn: !GetAtt DeadLetters.Arn, maxReceiveCount: 10}

  RouteQueue:
    Type: AWS::SQS::Queue
    # checkov:skip=CKV_AWS_27:Encrypted with SQS's own key, which the check overlooks.
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      QueueName: !Sub ${AWS::StackName}-route
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 1209600
      VisibilityTimeout: 1800
      RedrivePolicy: {deadLetterTargetArn: !GetAtt DeadLetters.Arn, maxReceiveCount: 20}

  ScoreQueue:
    Type: AWS::SQS::Queue
    # checkov:skip=CKV_AWS_27:Encrypted with SQS's own key, which the check overlooks.
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      QueueName: !Sub ${AWS::StackName}-score
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 1209600
      VisibilityTimeout: 3600
      RedrivePolicy: {deadLetterTargetArn: !GetAtt DeadLetters.Arn, maxReceiveCount: 100}

  # The webhook's own lane, which no upload can fill.
  LiveRouteQueue:
    Type: AWS::SQS::Queue
    # checkov:skip=CKV_AWS_27:Encrypted with SQS's own key, which the check overlooks.
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      QueueName: !Sub ${AWS::StackName}-live_route
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 1209600
      VisibilityTimeout: 1800
      RedrivePolicy: {deadLetterTargetArn: !GetAtt DeadLetters.Arn, maxReceiveCount: 20}

  LiveScoreQueue:
    Type: AWS::SQS::Queue
    # checkov:skip=CKV_AWS_27:Encrypted with SQS's own key, which the check overlooks.
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      QueueName: !Sub ${AWS::StackName}-live_score
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 1209600
      VisibilityTimeout: 3600
      RedrivePolicy: {deadLetterTargetArn: !GetAtt DeadLetters.Arn, maxReceiveCount: 100}

  DeadLetters:
    Type: AWS::SQS::Queue
    # checkov:skip=CKV_AWS_27:Encrypted with SQS's own key, which the check overlooks.
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      QueueName: !Sub ${AWS::StackName}-dead_letters
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 1209600
      VisibilityTimeout: 1800

  NotificationPolicy:
    Type: AWS::SQS::QueuePolicy
    Properties:
      Queues: [!Ref UploadsQueue, !Ref CataloguesQueue]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: s3.amazonaws.com}
            Action: sqs:SendMessage
            # Each queue gets a copy, in which this means that queue.
            Resource: "*"
            Condition:
              # Spelt out, as a reference to the bucket would make a cycle.
              ArnEquals: {aws:SourceArn: !Sub "arn:${AWS::Partition}:s3:::${AWS::StackName}-${AWS::AccountId}-${AWS::Region}"}
              StringEquals: {aws:SourceAccount: !Ref AWS::AccountId}

  # Functions

  CoreLayer:
    Type: AWS::Serverless::LayerVersion
    Metadata:
      BuildMethod: makefile
      BuildArchitecture: x86_64
      WorkingDirectory: .
    Properties:
      ContentUri: layers/core
      CompatibleRuntimes: [python3.12]
      CompatibleArchitectures: [x86_64]
      RetentionPolicy: Delete

  IngestFunction:
    Type: AWS::Serverless::Function
    # checkov:skip=CKV_AWS_115:Its event source caps its concurrency.
    # checkov:skip=CKV_AWS_116:Its queue has the dead letters.
    # checkov:skip=CKV_AWS_173:The environment holds no secret.
    # checkov:skip=CKV_AWS_117:It calls only AWS services.
    Properties:
      CodeUri: functions/ingest
      Handler: app.handler
      Runtime: python3.12
      Layers: [!Ref CoreLayer]
      Role: !GetAtt IngestRole.Arn
      Timeout: 900
      MemorySize: 1769
      # Readers spool to disk the formats that come in any order.
      EphemeralStorage: {Size: 10240}
      Events:
        Uploads:
          Type: SQS
          Properties:
            Queue: !GetAtt UploadsQueue.Arn
            BatchSize: 1
            FunctionResponseTypes: [ReportBatchItemFailures]
            ScalingConfig: {MaximumConcurrency: 10}

  RouteFunction:
    Type: AWS::Serverless::Function
    # checkov:skip=CKV_AWS_115:Its event source caps its concurrency.
    # checkov:skip=CKV_AWS_116:Its queue has the dead letters.
    # checkov:skip=CKV_AWS_173:The environment holds no secret.
    # checkov:skip=CKV_AWS_117:It calls only AWS services.
    Metadata:
      DockerContext: .
      Dockerfile: infra/image/Dockerfile
      DockerBuildArgs: {FUNCTION: route}
    Properties:
      PackageType: Image
      Role: !GetAtt RouteRole.Arn
      Timeout: 300
      MemorySize: 2048
      Events:
        Bulk:
          Type: SQS
          Properties:
            Queue: !GetAtt RouteQueue.Arn
            BatchSize: 10
            FunctionResponseTypes: [ReportBatchItemFailures]
            ScalingConfig: {MaximumConcurrency: 4}
        Live:
          Type: SQS
          Properties:
            Queue: !GetAtt LiveRouteQueue.Arn
            BatchSize: 10
            FunctionResponseTypes: [ReportBatchItemFailures]
            ScalingConfig: {MaximumConcurrency: 4}

  IndexFunction:
    Type: AWS::Serverless::Function
    # checkov:skip=CKV_AWS_115:Its event source caps its concurrency.
    # checkov:skip=CKV_AWS_116:Its queue has the dead letters.
    # checkov:skip=CKV_AWS_173:The environment holds no secret.
    # checkov:skip=CKV_AWS_117:It calls only AWS services.
    Metadata:
      DockerContext: .
      Dockerfile: infra/image/Dockerfile
      DockerBuildArgs: {FUNCTION: index}
    Properties:
      PackageType: Image
      Role: !GetAtt IndexRole.Arn
      Timeout: 900
      MemorySize: 3008
      Events:
        Catalogues:
          Type: SQS
          Properties:
            Queue: !GetAtt CataloguesQueue.Arn
            BatchSize: 1
            FunctionResponseTypes: [ReportBatchItemFailures]
            ScalingConfig: {MaximumConcurrency: 2}

  ScoreFunction:
    Type: AWS::Serverless::Function
    # checkov:skip=CKV_AWS_115:Its event source caps its concurrency.
    # checkov:skip=CKV_AWS_116:Its queue has the dead letters.
    # checkov:skip=CKV_AWS_173:The environment holds no secret.
    Properties:
      CodeUri: functions/score
      Handler: app.handler
      Runtime: python3.12
      Layers: [!Ref CoreLayer]
      Role: !GetAtt ScoreRole.Arn
      Timeout: 600
      MemorySize: 1024
      EphemeralStorage: {Size: 2048}
      VpcConfig: !If
        - InVpc
        - {SubnetIds: !Split [",", !Ref JudgeSubnets], SecurityGroupIds: [!Ref JudgeClientGroup]}
        - !Ref AWS::NoValue
      Environment:
        Variables:
          FACETSCORE_JUDGE: !Ref Judge
          FACETSCORE_JUDGE_URL: !Ref JudgeUrl
          FACETSCORE_JUDGE_MODEL: !Ref JudgeModel
          FACETSCORE_JUDGE_SECRET: !Ref JudgeSecretArn
          FACETSCORE_JUDGE_TIMEOUT: "120"
          FACETSCORE_JUDGE_RETRIES: "1"
      Events:
        Bulk:
          Type: SQS
          Properties:
            Queue: !GetAtt ScoreQueue.Arn
            BatchSize: 5
            FunctionResponseTypes: [ReportBatchItemFailures]
            ScalingConfig: {MaximumConcurrency: !Ref ScorerConcurrency}
        Live:
          Type: SQS
          Properties:
            Queue: !GetAtt LiveScoreQueue.Arn
            BatchSize: 5
            FunctionResponseTypes: [ReportBatchItemFailures]
            ScalingConfig: {MaximumConcurrency: 2}

  UpkeepFunction:
    Type: AWS::Serverless::Function
    # checkov:skip=CKV_AWS_115:Its event source caps its concurrency.
    # checkov:skip=CKV_AWS_116:Its queue has the dead letters.
    # checkov:skip=CKV_AWS_173:The environment holds no secret.
    # An image, as calibrating and comparing prompts need scipy. Other calls do not import it.
    Metadata:
      DockerContext: .
      Dockerfile: infra/image/Dockerfile
      DockerBuildArgs: {FUNCTION: upkeep}
    Properties:
      PackageType: Image
      Role: !GetAtt UpkeepRole.Arn
      Timeout: 300
      MemorySize: 1024
      EphemeralStorage: {Size: 2048}
      VpcConfig: !If
        - InVpc
        - {SubnetIds: !Split [",", !Ref JudgeSubnets], SecurityGroupIds: [!Ref JudgeClientGroup]}
        - !Ref AWS::NoValue
      Environment:
        Variables:
          FACETSCORE_JUDGE: !Ref Judge
          FACETSCORE_JUDGE_URL: !Ref JudgeUrl
          FACETSCORE_JUDGE_MODEL: !Ref JudgeModel
          FACETSCORE_JUDGE_SECRET: !Ref JudgeSecretArn
          FACETSCORE_JUDGE_TIMEOUT: "60"
          # The next run is the retry.
          FACETSCORE_JUDGE_RETRIES: "0"
          FACETSCORE_AUDITOR_URL: !Ref AuditorUrl
          FACETSCORE_AUDITOR_MODEL: !Ref AuditorModel
          FACETSCORE_AUDITOR_SECRET: !Ref AuditorSecretArn
          FACETSCORE_AUDITOR_TIMEOUT: "90"
          FACETSCORE_PROMPTS_SCHEDULE: !Ref PromptSchedule
      Events:
        DeadLetters:
          Type: SQS
          Properties:
            Queue: !GetAtt DeadLetters.Arn
            BatchSize: 10
            FunctionResponseTypes: [ReportBatchItemFailures]
            ScalingConfig: {MaximumConcurrency: 2}
        Schedule:
          Type: Schedule
          Properties: {Schedule: rate(5 minutes)}

  ApiFunction:
    Type: AWS::Serverless::Function
    # checkov:skip=CKV_AWS_115:The gateway throttles its requests.
    # checkov:skip=CKV_AWS_116:It is only called synchronously.
    # checkov:skip=CKV_AWS_173:The environment holds no secret.
    # checkov:skip=CKV_AWS_117:It calls only AWS services.
    # An image, as /retrieve and the previews need the embedder. Other requests do not import it.
    Metadata:
      DockerContext: .
      Dockerfile: infra/image/Dockerfile
      DockerBuildArgs: {FUNCTION: api}
    Properties:
      PackageType: Image
      Role: !GetAtt ApiRole.Arn
      Timeout: 29
      MemorySize: 2048
      Environment:
        Variables:
          # Only to report them: its questions reach the judge through the score function.
          FACETSCORE_JUDGE: !Ref Judge
          FACETSCORE_JUDGE_MODEL: !Ref JudgeModel
      Events:
        Requests:
          Type: HttpApi
          Properties: {ApiId: !Ref Api}

  Api:
    Type: AWS::Serverless::HttpApi
    Properties:
      DefaultRouteSettings: {ThrottlingRateLimit: 200, ThrottlingBurstLimit: 400}
      AccessLogSettings:
        DestinationArn: !GetAtt Logs.Arn
        Format: '{"requestId": "$context.requestId", "ip": "$context.identity.sourceIp", "method": "$context.httpMethod", "status": "$context.status"}'

  # Roles. Without s3:ListBucket, S3 answers 403 for a missing key, not 404.

  IngestRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: sts:AssumeRole}]
      Policies:
        - PolicyName: work
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [sqs:ReceiveMessage, sqs:DeleteMessage, sqs:ChangeMessageVisibility, sqs:GetQueueAttributes]
                Resource: !GetAtt UploadsQueue.Arn
              - Effect: Allow
                Action: [sqs:SendMessage]
                Resource:
                  - !GetAtt UploadsQueue.Arn
                  - !GetAtt RouteQueue.Arn
              - Effect: Allow
                Action: [s3:GetObjectVersion]
                Resource: !Sub ${Bucket.Arn}/uploads/*
              - Effect: Allow
                Action: [s3:GetObject, s3:PutObject]
                Resource:
                  - !Sub ${Bucket.Arn}/staging/*
                  - !Sub ${Bucket.Arn}/conversations/*
              - Effect: Allow
                Action: [s3:DeleteObjectVersion]
                Resource:
                  - !Sub ${Bucket.Arn}/staging/*
                  - !Sub ${Bucket.Arn}/conversations/*
                  - !Sub ${Bucket.Arn}/results/*
              - Effect: Allow
                Action: [s3:ListBucket, s3:ListBucketVersions]
                Resource: !GetAtt Bucket.Arn
              - Effect: Allow
                Action: [dynamodb:GetItem, dynamodb:PutItem, dynamodb:Query, dynamodb:BatchWriteItem]
                Resource: !GetAtt TurnScores.Arn
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys: [conversation#*, upload#*, changed-days]
              - Effect: Allow
                Action: [dynamodb:GetItem]
                Resource: !GetAtt TurnScores.Arn
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys: [catalogue, prompts]
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt Logs.Arn

  RouteRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: sts:AssumeRole}]
      Policies:
        - PolicyName: work
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [sqs:ReceiveMessage, sqs:DeleteMessage, sqs:ChangeMessageVisibility, sqs:GetQueueAttributes]
                Resource:
                  - !GetAtt RouteQueue.Arn
                  - !GetAtt LiveRouteQueue.Arn
              - Effect: Allow
                Action: [sqs:SendMessage]
                Resource:
                  - !GetAtt ScoreQueue.Arn
                  - !GetAtt LiveScoreQueue.Arn
              - Effect: Allow
                Action: [s3:GetObject]
                Resource: !Sub ${Bucket.Arn}/conversations/*
              - Effect: Allow
                Action: [s3:GetObject, s3:PutObject]
                Resource:
                  - !Sub ${Bucket.Arn}/catalogues/*
                  - !Sub ${Bucket.Arn}/index/*
              - Effect: Allow
                Action: [s3:ListBucket]
                Resource: !GetAtt Bucket.Arn
              - Effect: Allow
                Action: [dynamodb:GetItem]
                Resource: !GetAtt TurnScores.Arn
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys: [conversation#*]
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt Logs.Arn

  IndexRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: sts:AssumeRole}]
      Policies:
        - PolicyName: work
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [sqs:ReceiveMessage, sqs:DeleteMessage, sqs:ChangeMessageVisibility, sqs:GetQueueAttributes]
                Resource: !GetAtt CataloguesQueue.Arn
              - Effect: Allow
                Action: [s3:GetObjectVersion]
                Resource: !Sub ${Bucket.Arn}/facets/*
              - Effect: Allow
                Action: [s3:GetObject, s3:PutObject]
                Resource: !Sub ${Bucket.Arn}/index/*
              - Effect: Allow
                Action: [s3:PutObject]
                Resource: !Sub ${Bucket.Arn}/catalogues/*
              - Effect: Allow
                Action: [s3:ListBucket]
                Resource: !GetAtt Bucket.Arn
              - Effect: Allow
                Action: [dynamodb:GetItem, dynamodb:PutItem, dynamodb:BatchWriteItem]
                Resource: !GetAtt TurnScores.Arn
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys: [catalogue, upload#*]
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt Logs.Arn

  ScoreRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: sts:AssumeRole}]
      ManagedPolicyArns:
        - !If
          - InVpc
          - !Sub arn:${AWS::Partition}:iam::aws:policy/service-role/AWSLambdaVPCAccessExecutionRole
          - !Ref AWS::NoValue
      Policies:
        - PolicyName: work
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [sqs:ReceiveMessage, sqs:DeleteMessage, sqs:ChangeMessageVisibility, sqs:GetQueueAttributes]
                Resource:
                  - !GetAtt ScoreQueue.Arn
                  - !GetAtt LiveScoreQueue.Arn
              - Effect: Allow
                Action: [s3:GetObject]
                Resource:
                  - !Sub ${Bucket.Arn}/conversations/*
                  - !Sub ${Bucket.Arn}/catalogues/*
              - Effect: Allow
                Action: [s3:PutObject, s3:DeleteObjectVersion]
                Resource:
                  - !Sub ${Bucket.Arn}/conversations/*
                  - !Sub ${Bucket.Arn}/results/*
              - Effect: Allow
                Action: [s3:ListBucket, s3:ListBucketVersions]
                Resource: !GetAtt Bucket.Arn
              - Effect: Allow
                Action: [dynamodb:GetItem, dynamodb:PutItem, dynamodb:UpdateItem, dynamodb:Query, dynamodb:BatchWriteItem]
                Resource: !GetAtt TurnScores.Arn
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys: [conversation#*, changed-days]
              - Effect: Allow
                Action: [dynamodb:GetItem]
                Resource: !GetAtt TurnScores.Arn
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys: [prompts]
              - Effect: Allow
                Action: [events:PutEvents]
                Resource: !GetAtt Bus.Arn
              - Effect: Allow
                Action: [sns:Publish]
                Resource: !Ref Topic
              - Effect: Allow
                Action: [kms:Decrypt, kms:GenerateDataKey]
                Resource: !GetAtt TopicKey.Arn
              - !If
                - HasJudgeSecret
                - {Effect: Allow, Action: [secretsmanager:GetSecretValue], Resource: !Ref JudgeSecretArn}
                - !Ref AWS::NoValue
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt Logs.Arn

  UpkeepRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: sts:AssumeRole}]
      ManagedPolicyArns:
        - !If
          - InVpc
          - !Sub arn:${AWS::Partition}:iam::aws:policy/service-role/AWSLambdaVPCAccessExecutionRole
          - !Ref AWS::NoValue
      Policies:
        - PolicyName: work
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [sqs:ReceiveMessage, sqs:DeleteMessage, sqs:GetQueueAttributes]
                Resource: !GetAtt DeadLetters.Arn
              - Effect: Allow
                Action: [sqs:GetQueueAttributes]
                Resource:
                  - !GetAtt RouteQueue.Arn
                  - !GetAtt LiveRouteQueue.Arn
                  - !GetAtt ScoreQueue.Arn
                  - !GetAtt LiveScoreQueue.Arn
              - Effect: Allow
                Action: [sqs:SendMessage]
                Resource:
                  - !GetAtt RouteQueue.Arn
                  - !GetAtt LiveRouteQueue.Arn
              - Effect: Allow
                Action: [s3:GetObject]
                Resource:
                  - !Sub ${Bucket.Arn}/conversations/*
                  - !Sub ${Bucket.Arn}/catalogues/*
              - Effect: Allow
                Action: [s3:PutObject]
                Resource: !Sub ${Bucket.Arn}/results/*
              - Effect: Allow
                Action: [s3:DeleteObjectVersion]
                Resource:
                  - !Sub ${Bucket.Arn}/uploads/*
                  - !Sub ${Bucket.Arn}/facets/*
                  - !Sub ${Bucket.Arn}/staging/*
                  - !Sub ${Bucket.Arn}/conversations/*
                  - !Sub ${Bucket.Arn}/results/*
              - Effect: Allow
                Action: [s3:ListBucket, s3:ListBucketVersions]
                Resource: !GetAtt Bucket.Arn
              - Effect: Allow
                Action: [dynamodb:GetItem, dynamodb:PutItem, dynamodb:Query, dynamodb:BatchWriteItem]
                Resource: !GetAtt TurnScores.Arn
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys: [conversation#*, upload#*, trend#*, changed-days, prompts]
              - Effect: Allow
                Action: [dynamodb:BatchGetItem]
                Resource: !GetAtt TurnScores.Arn
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys: [conversation#*, prompts]
              - Effect: Allow
                Action: [dynamodb:GetItem]
                Resource: !GetAtt TurnScores.Arn
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys: [catalogue]
              - Effect: Allow
                Action: [dynamodb:Query]
                Resource: !Sub ${TurnScores.Arn}/index/Listings
              - Effect: Allow
                Action: [events:PutEvents]
                Resource: !GetAtt Bus.Arn
              - Effect: Allow
                Action: [sns:Publish]
                Resource: !Ref Topic
              - Effect: Allow
                Action: [kms:Decrypt, kms:GenerateDataKey]
                Resource: !GetAtt TopicKey.Arn
              - !If
                - HasJudgeSecret
                - {Effect: Allow, Action: [secretsmanager:GetSecretValue], Resource: !Ref JudgeSecretArn}
                - !Ref AWS::NoValue
              - !If
                - HasAuditorSecret
                - {Effect: Allow, Action: [secretsmanager:GetSecretValue], Resource: !Ref AuditorSecretArn}
                - !Ref AWS::NoValue
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt Logs.Arn

  ApiRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: sts:AssumeRole}]
      Policies:
        - PolicyName: work
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [sqs:SendMessage]
                Resource:
                  - !GetAtt LiveRouteQueue.Arn
                  - !GetAtt LiveScoreQueue.Arn
              - Effect: Allow
                Action: [s3:GetObject, s3:PutObject]
                Resource:
                  - !Sub ${Bucket.Arn}/conversations/*
                  - !Sub ${Bucket.Arn}/catalogues/*
                  - !Sub ${Bucket.Arn}/index/*
              - Effect: Allow
                Action: [s3:PutObject]
                Resource: !Sub ${Bucket.Arn}/facets/*
              - Effect: Allow
                Action: [s3:DeleteObjectVersion]
                Resource:
                  - !Sub ${Bucket.Arn}/uploads/*
                  - !Sub ${Bucket.Arn}/conversations/*
                  - !Sub ${Bucket.Arn}/results/*
              - Effect: Allow
                Action: [s3:ListBucket, s3:ListBucketVersions]
                Resource: !GetAtt Bucket.Arn
              - Effect: Allow
                Action: [dynamodb:GetItem, dynamodb:PutItem, dynamodb:Query, dynamodb:BatchWriteItem]
                Resource: !GetAtt TurnScores.Arn
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys: [conversation#*, upload#*, changed-days, datasets, dataset#*]
              - Effect: Allow
                Action: [dynamodb:BatchGetItem]
                Resource: !GetAtt TurnScores.Arn
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys: [conversation#*, dataset#*]
              - Effect: Allow
                Action: [dynamodb:UpdateItem]
                Resource: !GetAtt TurnScores.Arn
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys: [conversation#*]
              - Effect: Allow
                Action: [dynamodb:Query]
                Resource: !Sub ${TurnScores.Arn}/index/Listings
              - Effect: Allow
                Action: [dynamodb:GetItem, dynamodb:Query]
                Resource: !GetAtt TurnScores.Arn
                Condition:
                  ForAllValues:StringLike:
                    dynamodb:LeadingKeys: [catalogue, trend#*, prompts]
              - Effect: Allow
                Action: [dynamodb:GetItem]
                Resource: !GetAtt Keys.Arn
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt Logs.Arn

  # Events, notices and watching

  Bus:
    Type: AWS::Events::EventBus
    Properties:
      Name: !Ref AWS::StackName

  Topic:
    Type: AWS::SNS::Topic
    Properties:
      TopicName: !Ref AWS::StackName
      KmsMasterKeyId: !Ref TopicKey

  # CloudWatch cannot publish to a topic under the key that AWS manages.
  TopicKey:
    Type: AWS::KMS::Key
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      EnableKeyRotation: true
      KeyPolicy:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {AWS: !Sub "arn:${AWS::Partition}:iam::${AWS::AccountId}:root"}
            Action: kms:*
            Resource: "*"
          - Effect: Allow
            Principal: {Service: cloudwatch.amazonaws.com}
            Action: [kms:Decrypt, kms:GenerateDataKey*]
            Resource: "*"

  Email:
    Type: AWS::SNS::Subscription
    Condition: HasAlertEmail
    Properties: {TopicArn: !Ref Topic, Protocol: email, Endpoint: !Ref AlertEmail}

  Logs:
    Type: AWS::Logs::LogGroup
    # checkov:skip=CKV_AWS_158:It holds ids and counts, encrypted with CloudWatch's own key.
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      LogGroupName: !Sub /facetscore/${AWS::StackName}
      RetentionInDays: 90

  # The upkeep function empties the dead letters as they come, so their queue's depth would show nothing.
  DeadLettersAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Work was given up. See `facetscore status --failed`, mend the cause, then `facetscore redrive`.
      Namespace: AWS/SQS
      MetricName: NumberOfMessagesReceived
      Dimensions: [{Name: QueueName, Value: !GetAtt DeadLetters.QueueName}]
      Statistic: Sum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      EvaluationPeriods: 1
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Topic]

  LiveAgeAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The webhook's work has waited half an hour. `facetscore status` says for what.
      Metrics:
        - {Id: oldest, Expression: MAX(METRICS())}
        - Id: liveroute
          ReturnData: false
          MetricStat:
            Stat: Maximum
            Period: 300
            Metric:
              Namespace: AWS/SQS
              MetricName: ApproximateAgeOfOldestMessage
              Dimensions: [{Name: QueueName, Value: !GetAtt LiveRouteQueue.QueueName}]
        - Id: livescore
          ReturnData: false
          MetricStat:
            Stat: Maximum
            Period: 300
            Metric:
              Namespace: AWS/SQS
              MetricName: ApproximateAgeOfOldestMessage
              Dimensions: [{Name: QueueName, Value: !GetAtt LiveScoreQueue.QueueName}]
      ComparisonOperator: GreaterThanThreshold
      Threshold: 1800
      EvaluationPeriods: 1
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Topic]

  BulkAgeAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Uploads have waited six hours. The judge is down, or too small for them.
      Metrics:
        - {Id: oldest, Expression: MAX(METRICS())}
        - Id: uploads
          ReturnData: false
          MetricStat:
            Stat: Maximum
            Period: 300
            Metric:
              Namespace: AWS/SQS
              MetricName: ApproximateAgeOfOldestMessage
              Dimensions: [{Name: QueueName, Value: !GetAtt UploadsQueue.QueueName}]
        - Id: catalogues
          ReturnData: false
          MetricStat:
            Stat: Maximum
            Period: 300
            Metric:
              Namespace: AWS/SQS
              MetricName: ApproximateAgeOfOldestMessage
              Dimensions: [{Name: QueueName, Value: !GetAtt CataloguesQueue.QueueName}]
        - Id: route
          ReturnData: false
          MetricStat:
            Stat: Maximum
            Period: 300
            Metric:
              Namespace: AWS/SQS
              MetricName: ApproximateAgeOfOldestMessage
              Dimensions: [{Name: QueueName, Value: !GetAtt RouteQueue.QueueName}]
        - Id: score
          ReturnData: false
          MetricStat:
            Stat: Maximum
            Period: 300
            Metric:
              Namespace: AWS/SQS
              MetricName: ApproximateAgeOfOldestMessage
              Dimensions: [{Name: QueueName, Value: !GetAtt ScoreQueue.QueueName}]
      ComparisonOperator: GreaterThanThreshold
      Threshold: 21600
      EvaluationPeriods: 1
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Topic]

  UnscoredAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Over 5% of the judge's answers cannot be read. `facetscore status` gives the reasons.
      Metrics:
        - {Id: share, Expression: "IF(scored + unscored >= 100, 100 * unscored / (scored + unscored), 0)"}
        - Id: scored
          ReturnData: false
          MetricStat:
            Stat: Sum
            Period: 900
            Metric:
              Namespace: facetscore
              MetricName: Scored
              Dimensions: [{Name: service, Value: !Ref AWS::StackName}]
        - Id: unscored
          ReturnData: false
          MetricStat:
            Stat: Sum
            Period: 900
            Metric:
              Namespace: facetscore
              MetricName: Unscored
              Dimensions: [{Name: service, Value: !Ref AWS::StackName}]
      ComparisonOperator: GreaterThanThreshold
      Threshold: 5
      EvaluationPeriods: 1
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Topic]

  UpkeepAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The sweep keeps failing, so stalled work, trends and retention are not seen to.
      Namespace: AWS/Lambda
      MetricName: Errors
      Dimensions: [{Name: FunctionName, Value: !Ref UpkeepFunction}]
      Statistic: Sum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      EvaluationPeriods: 3
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Topic]

  AuditAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: Audits keep failing, so no prompt can be rolled back. `facetscore prompts evaluate` says why.
      Metrics:
        # While nothing is scored the GPUs are off, and the audit only waits for them.
        - {Id: stuck, Expression: "IF(scored > 0, failures, 0)"}
        - Id: scored
          ReturnData: false
          MetricStat:
            Stat: Sum
            Period: 3600
            Metric:
              Namespace: facetscore
              MetricName: Scored
              Dimensions: [{Name: service, Value: !Ref AWS::StackName}]
        - Id: failures
          ReturnData: false
          MetricStat:
            Stat: Sum
            Period: 3600
            Metric:
              Namespace: facetscore
              MetricName: AuditFailures
              Dimensions: [{Name: service, Value: !Ref AWS::StackName}]
      ComparisonOperator: GreaterThanThreshold
      Threshold: 10
      EvaluationPeriods: 2
      TreatMissingData: notBreaching
      AlarmActions: [!Ref Topic]

  Dashboard:
    Type: AWS::CloudWatch::Dashboard
    Properties:
      DashboardName: !Sub ${AWS::StackName}-${AWS::Region}
      DashboardBody: !Sub |
        {"widgets": [
          {"type": "metric", "width": 12, "properties": {"title": "Throughput", "region": "${AWS::Region}", "stat": "Sum", "period": 300, "metrics": [
            ["facetscore", "TurnsRouted", "service", "${AWS::StackName}"],
            ["facetscore", "Scored", "service", "${AWS::StackName}"],
            ["facetscore", "Unscored", "service", "${AWS::StackName}"]]}},
          {"type": "metric", "width": 12, "properties": {"title": "Trouble", "region": "${AWS::Region}", "stat": "Sum", "period": 300, "metrics": [
            ["facetscore", "JudgeFailures", "service", "${AWS::StackName}"],
            ["facetscore", "Failures", "service", "${AWS::StackName}"],
            ["facetscore", "ReadProblems", "service", "${AWS::StackName}"],
            ["facetscore", "Stalled", "service", "${AWS::StackName}"],
            ["facetscore", "DeadLetters", "service", "${AWS::StackName}"]]}},
          {"type": "metric", "width": 12, "properties": {"title": "Messages waiting", "region": "${AWS::Region}", "stat": "Maximum", "period": 300, "metrics": [
            ["AWS/SQS", "ApproximateNumberOfMessagesVisible", "QueueName", "${UploadsQueue.QueueName}"],
            ["AWS/SQS", "ApproximateNumberOfMessagesVisible", "QueueName", "${RouteQueue.QueueName}"],
            ["AWS/SQS", "ApproximateNumberOfMessagesVisible", "QueueName", "${ScoreQueue.QueueName}"],
            ["AWS/SQS", "ApproximateNumberOfMessagesVisible", "QueueName", "${LiveRouteQueue.QueueName}"],
            ["AWS/SQS", "ApproximateNumberOfMessagesVisible", "QueueName", "${LiveScoreQueue.QueueName}"]]}},
          {"type": "metric", "width": 12, "properties": {"title": "Oldest message (s)", "region": "${AWS::Region}", "stat": "Maximum", "period": 300, "metrics": [
            ["AWS/SQS", "ApproximateAgeOfOldestMessage", "QueueName", "${UploadsQueue.QueueName}"],
            ["AWS/SQS", "ApproximateAgeOfOldestMessage", "QueueName", "${RouteQueue.QueueName}"],
            ["AWS/SQS", "ApproximateAgeOfOldestMessage", "QueueName", "${ScoreQueue.QueueName}"],
            ["AWS/SQS", "ApproximateAgeOfOldestMessage", "QueueName", "${LiveRouteQueue.QueueName}"],
            ["AWS/SQS", "ApproximateAgeOfOldestMessage", "QueueName", "${LiveScoreQueue.QueueName}"]]}},
          {"type": "metric", "width": 12, "properties": {"title": "API", "region": "${AWS::Region}", "stat": "Sum", "period": 300, "metrics": [
            ["AWS/ApiGateway", "Count", "ApiId", "${Api}"],
            ["AWS/ApiGateway", "4xx", "ApiId", "${Api}"],
            ["AWS/ApiGateway", "5xx", "ApiId", "${Api}"]]}},
          {"type": "metric", "width": 12, "properties": {"title": "Duration, p95 (ms)", "region": "${AWS::Region}", "stat": "p95", "period": 300, "metrics": [
            ["AWS/Lambda", "Duration", "FunctionName", "${IngestFunction}"],
            ["AWS/Lambda", "Duration", "FunctionName", "${RouteFunction}"],
            ["AWS/Lambda", "Duration", "FunctionName", "${ScoreFunction}"],
            ["AWS/Lambda", "Duration", "FunctionName", "${ApiFunction}"]]}}
        ]}

Outputs:
  ApiUrl:
    Value: !Sub https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}
  Bucket:
    Value: !Ref Bucket
  Table:
    Value: !Ref TurnScores
  KeysTable:
    Value: !Ref Keys
  QueuePrefix:
    Value: !Sub https://sqs.${AWS::Region}.${AWS::URLSuffix}/${AWS::AccountId}/${AWS::StackName}-
  Bus:
    Value: !Ref Bus
  Topic:
    Value: !Ref Topic
