# Envoy, toolgate and the demo upstream. After `docker compose up --build`:
#
#   curl -i http://127.0.0.1:10000/v1/chat/completions \
#     -H 'content-type: application/json' -d @examples/quickstart/denied.json
#
# The three share Envoy's network namespace, as in a pod. toolgate and the
# upstream listen on its loopback, so the only way to them is through Envoy.
# deploy/compose-postgres.yaml adds PostgreSQL as the store.
name: toolgate

x-beside-envoy: &beside-envoy
  network_mode: service:envoy
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  envoy:
    image: envoyproxy/envoy:v1.40.0
    ports:
      - "127.0.0.1:10000:10000"
    volumes:
      - ./envoy/envoy.yaml:/etc/envoy/envoy.yaml:ro

  toolgate:
    <<: *beside-envoy
    build: {context: ., target: toolgate}
    command: [serve, --pack, /packs/pack.yaml]
    volumes:
      - ./examples/quickstart:/packs:ro
      # The store, for a pack with approvals, budgets or idempotency.
      - state:/data

  upstream:
    <<: *beside-envoy
    build: {context: ., target: demo-upstream}

volumes:
  state:
