apiVersion: v2
name: toolgate
description: The gate between AI agents and their tools, for Envoy, Istio, Envoy Gateway and Traefik.
type: application
version: 0.1.0
