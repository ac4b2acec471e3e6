# Traefik in front of a tool server, asking toolgate about every request.
#
#   client --> Traefik --> upstream
#                 '--> toolgate (/authz)
#
# Change the two addresses marked CHANGE. The tests run this file.
http:
  routers:
    agents:
      rule: PathPrefix(`/`)
      # Add no retry middleware: a retry is not checked again, so one allowed
      # call could run twice.
      middlewares: [toolgate]
      service: upstream

  middlewares:
    toolgate:
      forwardAuth:
        # CHANGE: toolgate's --http address. Keep the path. hosts=any says that the
        # router takes every host, so a client's Host must not choose the pack.
        address: http://127.0.0.1:9002/authz?headers=upstream&hosts=any
        # The tools and calls are in the body.
        forwardBody: true
        # 4 MiB. Traefik answers 401 past it, and allocates this much for each
        # request that has a body.
        maxBodySize: 4194304
        # Without it, toolgate cannot tell an empty request from one whose body is kept back.
        preserveRequestMethod: true
        # The target must be the one that Traefik saw, whatever the headers say.
        trustForwardHeader: false
        # Taken out of the client's request, then set from toolgate's answer.
        # If the pack has its own identity.jwt.header, add that here.
        authResponseHeaders: [X-Toolgate-Verdict, X-Toolgate-Decision-Id]
        # The same for every other such header, so that a client can forge none. Keep
        # headers=upstream in the address, or the upstream learns the whole decision.
        authResponseHeadersRegex: '(?i)^x[-_]toolgate[-_]'
        # Carries the report that `toolgate doctor` asks for.
        addAuthCookiesToResponse: [toolgate-doctor]

  services:
    upstream:
      loadBalancer:
        servers:
          # CHANGE: the server behind the gate.
          - url: http://127.0.0.1:8080
