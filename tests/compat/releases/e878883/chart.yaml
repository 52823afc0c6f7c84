# Frozen by `python -m tests.compat.freeze`. Never edit.
values:
  image: {type: object}
  image.repository: {type: string}
  image.tag: {type: string}
  image.pullPolicy: {choices: [Always, IfNotPresent, Never]}
  image.pullSecrets: {type: array}
  crds: {type: object}
  crds.install: {type: boolean}
  crds.standalone: {choices: [auto, true, false]}
  temporal: {type: object}
  temporal.address: {type: string}
  temporal.namespace: {type: string}
  temporal.taskQueue: {type: string}
  temporal.apiKey: {type: object}
  temporal.apiKey.secretName: {type: string}
  temporal.apiKey.key: {type: string}
  temporal.tls: {type: object}
  temporal.tls.enabled: {type: boolean}
  temporal.tls.clientSecretName: {type: string}
  temporal.tls.caSecretName: {type: string}
  temporal.tls.serverName: {type: string}
  temporal.encryptionSecretName: {type: string}
  azure: {type: object}
  azure.workloadIdentity: {type: boolean}
  azure.defaultIdentity: {type: boolean}
  azure.tenantID: {type: string}
  azure.clientID: {type: string}
  azure.subscriptionID: {type: string}
  trustedNamespaces: {type: array}
  watchNamespaces: {type: array}
  watchFilter: {type: string}
  resyncSeconds: {type: number}
  logLevel: {choices: [debug, info, warning, error]}
  commonLabels: {type: object}
  monitoring: {type: object}
  monitoring.podMonitor: {type: boolean}
  monitoring.alerts: {type: boolean}
  monitoring.labels: {type: object}
  worker: {type: object}
  worker.replicas: {type: integer}
  worker.resources: {type: object}
  worker.resources.requests: {}
  worker.resources.requests.cpu: {}
  worker.resources.requests.memory: {}
  worker.resources.limits: {}
  worker.resources.limits.memory: {}
  worker.env: {type: array}
  worker.envFrom: {type: array}
  worker.volumes: {type: array}
  worker.volumeMounts: {type: array}
  worker.podAnnotations: {type: object}
  worker.podLabels: {type: object}
  worker.nodeSelector: {type: object}
  worker.tolerations: {type: array}
  worker.affinity: {type: object}
  worker.priorityClassName: {type: string}
  bridge: {type: object}
  bridge.replicas: {type: integer}
  bridge.resources: {type: object}
  bridge.resources.requests: {}
  bridge.resources.requests.cpu: {}
  bridge.resources.requests.memory: {}
  bridge.resources.limits: {}
  bridge.resources.limits.memory: {}
  bridge.env: {type: array}
  bridge.envFrom: {type: array}
  bridge.volumes: {type: array}
  bridge.volumeMounts: {type: array}
  bridge.podAnnotations: {type: object}
  bridge.podLabels: {type: object}
  bridge.nodeSelector: {type: object}
  bridge.tolerations: {type: array}
  bridge.affinity: {type: object}
  bridge.priorityClassName: {type: string}
  global: {type: object}
  enabled: {type: boolean}
  'image.pullSecrets.[]': {type: string}
  'trustedNamespaces.[]': {type: string}
  'watchNamespaces.[]': {type: string}
  commonLabels.*: {type: string}
  monitoring.labels.*: {type: string}
  'worker.env.[]': {type: object}
  'worker.envFrom.[]': {type: object}
  'worker.volumes.[]': {type: object}
  'worker.volumeMounts.[]': {type: object}
  worker.podAnnotations.*: {type: string}
  worker.podLabels.*: {type: string}
  worker.nodeSelector.*: {type: string}
  'worker.tolerations.[]': {type: object}
  'bridge.env.[]': {type: object}
  'bridge.envFrom.[]': {type: object}
  'bridge.volumes.[]': {type: object}
  'bridge.volumeMounts.[]': {type: object}
  bridge.podAnnotations.*: {type: string}
  bridge.podLabels.*: {type: string}
  bridge.nodeSelector.*: {type: string}
  'bridge.tolerations.[]': {type: object}
