# The ports are published on this machine only. GRAPH is a path within this folder.
x-kgagents: &kgagents
  build: .
  volumes: [".:/work", "cache:/home/user/.cache", "taught:/home/user/.local"]
  environment: [KGAGENTS_MODEL, KGAGENTS_CONFIG, OPENAI_API_KEY, ANTHROPIC_API_KEY]

services:
  cli:
    <<: *kgagents
    profiles: [cli]
  server:
    <<: *kgagents
    command: [serve, "${GRAPH:-data/missions.ttl}", --host, 0.0.0.0]
    ports: ["127.0.0.1:6789:6789"]
  lab:
    <<: *kgagents
    entrypoint: [jupyter, lab, --no-browser, --ip=0.0.0.0]
    command: []
    ports: ["127.0.0.1:8888:8888"]

volumes:
  cache:
  taught:
