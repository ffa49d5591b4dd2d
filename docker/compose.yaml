# export NEO4J_PASSWORD=...   (8 characters or more; there is no default)
# docker compose -f docker/compose.yaml run --rm graphfriends load friends.txt
name: graphfriends

services:
  neo4j:
    image: neo4j:5.26.30-community
    # The image's own NEO4J_AUTH takes no password with a slash.
    command: [bash, -c, 'neo4j-admin dbms set-initial-password -- "$$PASSWORD" && exec neo4j console']
    environment:
      PASSWORD: ${NEO4J_PASSWORD:?Set NEO4J_PASSWORD to a password of your own}
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
    ports:
      - 127.0.0.1:7474:7474
      - 127.0.0.1:7687:7687
    volumes:
      - data:/data
    healthcheck:
      test: [CMD-SHELL, 'NEO4J_USERNAME=neo4j NEO4J_PASSWORD="$$PASSWORD" cypher-shell "RETURN 1"']
      interval: 10s
      timeout: 20s
      retries: 12
      start_period: 30s

  graphfriends: &graphfriends
    profiles: [cli]
    build:
      context: ..
      dockerfile: docker/Dockerfile
    depends_on:
      neo4j:
        condition: service_healthy
    environment:
      NEO4J_URI: bolt://neo4j:7687
      NEO4J_PASSWORD: ${NEO4J_PASSWORD:?Set NEO4J_PASSWORD to a password of your own}
      GRAPHFRIENDS_TOKEN: ${GRAPHFRIENDS_TOKEN:-}  # if empty, a random one is kept in the home
      GRAPHFRIENDS_HOME: /home/graphfriends/home
    volumes:
      - home:/home/graphfriends/home
      - ${GRAPHFRIENDS_FILES:-../examples}:/files:ro
      - cache:/home/graphfriends/.cache

  # docker compose -f docker/compose.yaml up service
  service:
    <<: *graphfriends
    profiles: [service]
    command: [serve, --host=0.0.0.0]
    restart: unless-stopped
    stop_grace_period: 15s
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health')"]
      interval: 10s
      start_period: 120s

volumes:
  data:
  cache:
  home:
