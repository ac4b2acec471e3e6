apiVersion: v2
name: toolgate
description: The gate between AI agents and their tools, as a proxy or for Envoy, Istio, Envoy Gateway and Traefik.
type: application
version: 0.2.0
