# The API and the pages beside a judge, on one machine:
#   docker compose -f infra/compose.yaml --profile vllm up      (an NVIDIA GPU of 24 GB)
#   docker compose -f infra/compose.yaml --profile ollama up    (a CPU will do)
# Only the API's port is published, and only on loopback.
name: facetscore

x-facetscore: &facetscore
  build: {context: .., dockerfile: infra/server/Dockerfile}
  ports: ["127.0.0.1:8080:8080"]
  volumes: ["data:/data"]
  restart: unless-stopped

services:
  with-vllm:
    <<: *facetscore
    profiles: [vllm]
    depends_on: [vllm]
    environment:
      FACETSCORE_JUDGE: vllm
      FACETSCORE_JUDGE_URL: http://vllm:8000

  vllm:
    profiles: [vllm]
    image: vllm/vllm-openai:v0.33.0
    command: --model ${MODEL:-Qwen/Qwen3-8B} --max-model-len 8192 --gpu-memory-utilization 0.92
    environment: {VLLM_NO_USAGE_STATS: "1"}
    shm_size: 2gb
    volumes: ["vllm:/root/.cache"]
    restart: unless-stopped
    deploy:
      resources:
        reservations:
          devices: [{driver: nvidia, count: 1, capabilities: [gpu]}]

  with-ollama:
    <<: *facetscore
    profiles: [ollama]
    depends_on:
      pull: {condition: service_completed_successfully}
    environment:
      FACETSCORE_JUDGE: ollama
      FACETSCORE_JUDGE_URL: http://ollama:11434
      FACETSCORE_JUDGE_MODEL: ${MODEL:-qwen3:8b}

  ollama:
    profiles: [ollama]
    image: &ollama ollama/ollama:0.24.0
    volumes: ["ollama:/root/.ollama"]
    restart: unless-stopped
    healthcheck: {test: [CMD, ollama, list], interval: 5s, retries: 12}

  pull:
    profiles: [ollama]
    image: *ollama
    command: pull ${MODEL:-qwen3:8b}
    environment: {OLLAMA_HOST: "ollama:11434"}
    depends_on:
      ollama: {condition: service_healthy}

volumes:
  data:
  vllm:
  ollama:
