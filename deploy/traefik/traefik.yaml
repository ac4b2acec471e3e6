# Traefik's install configuration. From this folder: traefik --configfile traefik.yaml
entryPoints:
  agents:
    # CHANGE: where clients connect. This is every interface, as a container needs.
    address: 0.0.0.0:10000

providers:
  file:
    filename: routes.yaml

global:
  checkNewVersion: false
  sendAnonymousUsage: false
