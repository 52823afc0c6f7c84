# Frozen by `python -m tests.compat.freeze`. Never edit.
aksflow:
  --version: {type: flag}
  --install-completion: {type: flag}
  --show-completion: {type: flag}
aksflow generate:
  argument 1: {type: value, required: true}
  --location: {type: value, default: westeurope}
  -l: {type: value, default: westeurope}
  --kubernetes-version: {type: value, default: v1.34}
  --version: {type: value, default: v1.34}
  -k: {type: value, default: v1.34}
  --resource-group: {type: value}
  -g: {type: value}
  --subscription: {type: value}
  --identity: {type: value}
  --nodes: {type: value, default: 2}
  --vm-size: {type: value, default: Standard_D2s_v5}
  --pool: {type: value, repeats: true}
  --namespace: {type: value}
  -n: {type: value}
  --output: {type: value, choices: [json, yaml], default: yaml}
  -o: {type: value, choices: [json, yaml], default: yaml}
  --context: {type: value}
  --kubeconfig: {type: value}
aksflow validate:
  --filename: {type: value, required: true, repeats: true}
  -f: {type: value, required: true, repeats: true}
  --recursive: {type: flag}
  -R: {type: flag}
  --namespace: {type: value, default: default}
  -n: {type: value, default: default}
  --output: {type: value, choices: [json, yaml]}
  -o: {type: value, choices: [json, yaml]}
  --context: {type: value}
  --kubeconfig: {type: value}
aksflow plan:
  --filename: {type: value, required: true, repeats: true}
  -f: {type: value, required: true, repeats: true}
  --destroy: {type: flag}
  --detailed-exitcode: {type: flag}
  --recursive: {type: flag}
  -R: {type: flag}
  --output: {type: value, choices: [json, yaml]}
  -o: {type: value, choices: [json, yaml]}
  --namespace: {type: value}
  -n: {type: value}
  --context: {type: value}
  --kubeconfig: {type: value}
  --request-timeout: {type: value, variable: AKSFLOW_REQUEST_TIMEOUT, default: 6.0}
aksflow import:
  argument 1: {type: value, required: true}
  --resource-group: {type: value}
  -g: {type: value}
  --subscription: {type: value, variable: AZURE_SUBSCRIPTION_ID}
  --cloud: {type: value, default: AzurePublicCloud}
  --identity: {type: value}
  --namespace: {type: value}
  -n: {type: value}
  --output: {type: value, choices: [json, yaml], default: yaml}
  -o: {type: value, choices: [json, yaml], default: yaml}
  --request-timeout: {type: value, variable: AKSFLOW_REQUEST_TIMEOUT, default: 6.0}
  --context: {type: value}
  --kubeconfig: {type: value}
aksflow list:
  --all-namespaces: {type: flag}
  -A: {type: flag}
  --output: {type: value, choices: [json, yaml]}
  -o: {type: value, choices: [json, yaml]}
  --namespace: {type: value}
  -n: {type: value}
  --context: {type: value}
  --kubeconfig: {type: value}
  --request-timeout: {type: value, variable: AKSFLOW_REQUEST_TIMEOUT, default: 6.0}
aksflow status:
  argument 1: {type: value, required: true}
  --watch: {type: flag}
  -w: {type: flag}
  --output: {type: value, choices: [json, yaml]}
  -o: {type: value, choices: [json, yaml]}
  --namespace: {type: value}
  -n: {type: value}
  --context: {type: value}
  --kubeconfig: {type: value}
  --request-timeout: {type: value, variable: AKSFLOW_REQUEST_TIMEOUT, default: 6.0}
aksflow timeline:
  argument 1: {type: value, required: true}
  --html: {type: flag}
  --output: {type: value, choices: [json, yaml]}
  -o: {type: value, choices: [json, yaml]}
  --namespace: {type: value}
  -n: {type: value}
  --context: {type: value}
  --kubeconfig: {type: value}
  --request-timeout: {type: value, variable: AKSFLOW_REQUEST_TIMEOUT, default: 6.0}
aksflow wait:
  argument 1: {type: value, required: true}
  --timeout: {type: value, default: 3600}
  --output: {type: value, choices: [json, yaml]}
  -o: {type: value, choices: [json, yaml]}
  --namespace: {type: value}
  -n: {type: value}
  --context: {type: value}
  --kubeconfig: {type: value}
  --request-timeout: {type: value, variable: AKSFLOW_REQUEST_TIMEOUT, default: 6.0}
aksflow kubeconfig:
  argument 1: {type: value, required: true}
  --file: {type: value}
  --force: {type: flag}
  --user: {type: flag}
  --namespace: {type: value}
  -n: {type: value}
  --context: {type: value}
  --kubeconfig: {type: value}
  --request-timeout: {type: value, variable: AKSFLOW_REQUEST_TIMEOUT, default: 6.0}
aksflow pause:
  argument 1: {type: value, required: true}
  --namespace: {type: value}
  -n: {type: value}
  --context: {type: value}
  --kubeconfig: {type: value}
  --request-timeout: {type: value, variable: AKSFLOW_REQUEST_TIMEOUT, default: 6.0}
aksflow resume:
  argument 1: {type: value, required: true}
  --namespace: {type: value}
  -n: {type: value}
  --context: {type: value}
  --kubeconfig: {type: value}
  --request-timeout: {type: value, variable: AKSFLOW_REQUEST_TIMEOUT, default: 6.0}
aksflow retry:
  argument 1: {type: value, required: true}
  --namespace: {type: value}
  -n: {type: value}
  --context: {type: value}
  --kubeconfig: {type: value}
  --request-timeout: {type: value, variable: AKSFLOW_REQUEST_TIMEOUT, default: 6.0}
aksflow abort:
  argument 1: {type: value, required: true}
  --namespace: {type: value}
  -n: {type: value}
  --context: {type: value}
  --kubeconfig: {type: value}
  --request-timeout: {type: value, variable: AKSFLOW_REQUEST_TIMEOUT, default: 6.0}
aksflow local: {}
aksflow local up:
  --dir: {type: value, default: .aksflow}
  --speed: {type: value}
  --resync: {type: value}
  --real-azure: {type: flag}
  --only: {type: value}
  --install: {type: flag, default: true}
  --no-install: {type: flag, default: true}
aksflow local down:
  --dir: {type: value, default: .aksflow}
aksflow local kill:
  argument 1: {type: value, required: true}
  --dir: {type: value, default: .aksflow}
aksflow local start:
  argument 1: {type: value, required: true}
  --dir: {type: value, default: .aksflow}
aksflow local status:
  --dir: {type: value, default: .aksflow}
aksflow local setup: {}
aksflow local demo:
  --dir: {type: value, default: .aksflow}
  --speed: {type: value}
aksflow install:
  --namespace: {type: value}
  -n: {type: value}
  --context: {type: value}
  --kubeconfig: {type: value}
  --request-timeout: {type: value, variable: AKSFLOW_REQUEST_TIMEOUT, default: 6.0}
aksflow worker: {}
aksflow bridge: {}
python -m azure_sim:
  --dir: {type: Path, required: true}
  --host: {type: str, default: 127.0.0.1}
  --port: {type: int, required: true}
  --cert: {type: Path, required: true}
  --key: {type: Path, required: true}
  --ca: {type: Path, required: true}
  --speed: {type: float, default: 1}
  --operator-token-file: {type: Path, required: true}
  --public-url: {type: str}
