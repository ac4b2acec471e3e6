# Has the API server refuse a policy of toolgate's that would displace another, or lose to it.
# Envoy Gateway says so only in a status. Apply this first: it takes a second to come into force.
# It knows toolgate's policies by their label, so remove that from one that is refused wrongly,
# as for a policy on another Gateway in the same namespace.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: toolgate-ext-authz}
spec:
  paramKind: {apiVersion: gateway.envoyproxy.io/v1alpha1, kind: SecurityPolicy}
  matchConstraints:
    objectSelector: {matchLabels: {app.kubernetes.io/part-of: toolgate}}
    resourceRules:
      - {apiGroups: [gateway.envoyproxy.io], apiVersions: ["*"], resources: [securitypolicies], operations: [CREATE, UPDATE]}
  variables:
    - name: targets
      expression: >-
        params.spec.?targetRefs.orValue([]) + params.spec.?targetSelectors.orValue([]) +
        (has(params.spec.targetRef) ? [params.spec.targetRef] : [])
    - name: other
      expression: params.metadata.namespace + '/' + params.metadata.name
  validations:
    - expression: >-
        !has(params.spec.extAuth) || !variables.targets.exists(t, t.kind in ['Gateway', 'ListenerSet'])
      messageExpression: >-
        'a route has one extAuth, and ' + variables.other + ' sets it for the Gateway; apply ext-proc/policies.yaml instead'
    - expression: >-
        params.metadata.namespace != request.namespace || params.metadata.name == object.metadata.name ||
        !variables.targets.exists(theirs, object.spec.?targetRefs.orValue([]).exists(ours,
          ours.kind == theirs.kind && ours.name == theirs.?name.orValue('')))
      messageExpression: >-
        'a route has one SecurityPolicy, and ' + variables.other + ' is there; apply ext-proc/policies.yaml instead'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: toolgate-ext-proc}
spec:
  paramKind: {apiVersion: gateway.envoyproxy.io/v1alpha1, kind: EnvoyExtensionPolicy}
  matchConstraints:
    objectSelector: {matchLabels: {app.kubernetes.io/part-of: toolgate}}
    resourceRules:
      - {apiGroups: [gateway.envoyproxy.io], apiVersions: ["*"], resources: [envoyextensionpolicies], operations: [CREATE, UPDATE]}
  variables:
    - name: targets
      expression: >-
        params.spec.?targetRefs.orValue([]) + params.spec.?targetSelectors.orValue([]) +
        (has(params.spec.targetRef) ? [params.spec.targetRef] : [])
    - name: other
      expression: params.metadata.namespace + '/' + params.metadata.name
  validations:
    - expression: >-
        !variables.targets.exists(t, t.kind in ['Gateway', 'ListenerSet']) ||
        params.spec.?extProc.orValue([]).all(theirs, object.spec.?extProc.orValue([]).exists(ours,
          ours.backendRefs[0].name == theirs.backendRefs[0].name))
      messageExpression: >-
        'this would turn off the extProc of ' + variables.other + ' for the route; copy its entries above that of toolgate'
    - expression: >-
        params.metadata.namespace != request.namespace || params.metadata.name == object.metadata.name ||
        !variables.targets.exists(theirs, object.spec.?targetRefs.orValue([]).exists(ours,
          ours.kind == theirs.kind && ours.name == theirs.?name.orValue('')))
      messageExpression: >-
        'a route has one EnvoyExtensionPolicy, and ' + variables.other + ' is there; add the extProc entry of toolgate to that one'
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: toolgate-ext-authz-route}
spec:
  policyName: toolgate-ext-authz
  validationActions: [Deny]
  paramRef: {selector: {}, parameterNotFoundAction: Allow}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: toolgate-ext-authz-gateway}
spec:
  policyName: toolgate-ext-authz
  validationActions: [Deny]
  # CHANGE: the Gateway's namespace, if it is not the route's.
  paramRef: {namespace: envoy-gateway-system, selector: {}, parameterNotFoundAction: Allow}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: toolgate-ext-proc-route}
spec:
  policyName: toolgate-ext-proc
  validationActions: [Deny]
  paramRef: {selector: {}, parameterNotFoundAction: Allow}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: toolgate-ext-proc-gateway}
spec:
  policyName: toolgate-ext-proc
  validationActions: [Deny]
  # CHANGE: the Gateway's namespace, if it is not the route's.
  paramRef: {namespace: envoy-gateway-system, selector: {}, parameterNotFoundAction: Allow}
