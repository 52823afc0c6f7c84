# Frozen by `python -m tests.compat.freeze`. Never edit.
activities: {}
activities.arm:
  REQUEST_SECONDS: value
  log: value
  Arm:
    class: (identity, subscription, region, preview, urgent, clients, budgets, sharing)
    attributes: identity subscription region preview urgent clients budgets sharing patient
    methods:
      client: def(service, preview=False)
      shared: async def(what, fetch, within=0)
      act: async def(action, ref, body=None, **options)
      request: async def(service, method, url, query=None, body=None, headers=None)
      list: async def(service, path, query=None, keep=...)
      call: async def(method, path, operation)
activities.budgets:
  HELD_BACK: value
  PATIENCE_SECONDS: value
  DEFAULT_RETRY_AFTER: value
  Limit:
    class: (name, burst, refill, per_resource=False)
    attributes: name burst refill per_resource
  Scope:
    class: (limit, owner)
    attributes: limit owner
  scopes_of: def(method, path, subscription, region)
  Budgets:
    class: (speed=1, patience=30)
    methods:
      spend: async def(scopes, *, urgent)
      throttled: def(scopes, code, seconds)
activities.concurrency:
  together: async def(calls)
activities.connection:
  Azure:
    class: (settings, read_secret, session)
    attributes: settings
    methods:
      arm: def(access, subscription)
      scaled: def(seconds, at_least=0)
  connect: async def(settings, read_secret)
activities.credentials:
  SecretReader: value
  Factory: value
  check_trust: def(credential, settings)
  load: async def(credential, settings, read)
  unusable: def(message, advice)
activities.drain:
  CORDONED_ANNOTATION: value
  PODS: value
  log: value
  drain: async def(azure, call)
  must_move: def(pod)
activities.errors:
  FailureError:
    class: (failure, *, status=0, absent=False)
    bases: builtins.Exception
    attributes: passing failure status absent
  fail: def(remedy, code, message, advice='', *, retry_after=0, refused=True)
  from_kubernetes: def(error, doing)
activities.identity:
  Token:
    class: (value, expires, renew)
    attributes: value expires renew
  Identity:
    class: (credential, settings, read_secret, transport)
    attributes: cloud
    methods:
      token: async def(scope)
      get_token: async def(*scopes, **_)
      drop: def(scope, refused)
activities.kubeconfig:
  AKS_SCOPE: value
  Kubeconfig:
    class: (content, server, ca, user)
    attributes: content server ca user
    methods:
      with_token: def(token)
  fetch: async def(arm, cluster, *, admin)
  parse: def(content)
activities.load_balancer:
  NAME: value
  membership: async def(arm, query, nodes)
  judge: def(balancer, pool, nodes)
activities.metrics:
  ARM_REQUESTS: value
  ARM_THROTTLED: value
  BUDGET_WAIT: value
  STEP_DURATION: value
activities.nodes:
  find_nodes: async def(azure, call)
  refresh_nodes: async def(arm, query)
  group_instances: def(ids)
  serves: def(scale_set, pool)
activities.observe:
  observe: async def(azure, call)
  list_group: async def(azure, call)
activities.outputs:
  SECRET_TYPE: value
  write_kubeconfigs: async def(kube, azure, call)
activities.pipeline:
  open_session: def(settings)
  uses_proxy: def(url)
  policies: def(identity)
activities.reading:
  read_source: async def(arm, ref, within=0)
  extract: def(ref, source)
  read: async def(arm, ref)
activities.reply:
  Reply:
    class: (status, headers, body)
    attributes: status headers body request_id operation json
  unexpected: def(message)
  parse_json: def(content)
  retry_after: def(headers)
activities.roles:
  NETWORK_CONTRIBUTOR: value
  grant_subnet: async def(azure, call)
  covers: def(assignment, subnet, principal_id)
activities.routes:
  PREVIEW_API_VERSION: value
  Service:
    members:
      RESOURCES: '...'
      NETWORK: '...'
      AKS: '...'
      COMPUTE: '...'
    attributes: client api_version
  Action:
    members:
      GET: '...'
      PUT: '...'
      TAG: '...'
      DELETE: '...'
      START: '...'
      STOP: '...'
      ABORT: '...'
      ADMIN_KUBECONFIG: '...'
      USER_KUBECONFIG: '...'
    attributes: method suffix sdk_names
  Route:
    class: (service, operations='', api_version='', claimed=False, previewed=False)
    attributes: service operations api_version claimed previewed
  ROUTES: value
  segment: def(name)
  path_of: def(ref)
activities.settings:
  Cloud:
    class: (arm, authority, scope)
    attributes: arm authority scope
  CLOUDS: value
  AzureSettings:
    class: (*, task_queue='aksflow', log_level='info', log_format='json', health_address='127.0.0.1:8081', azure_speed=1, trusted_namespaces=(), encryption_keys_dir=None, arm_endpoint='', authority_host='', azure_ca_file=None, credential_dirs=(), worker_credential='environment', tenant_id='', client_id='', client_secret=..., client_certificate_path=None, federated_token_file='')
    bases: plumbing.settings.ServiceSettings
    attributes: arm_endpoint authority_host azure_ca_file credential_dirs worker_credential tenant_id client_id client_secret client_certificate_path federated_token_file
    methods:
      cloud: def(name)
activities.sharing:
  Sharing:
    class: ()
    methods:
      read: async def(key, fetch, within=0)
activities.submit:
  submit: async def(azure, call)
  may_send: def(call, current, parent)
activities.subnets:
  shorten: def(kind, body)
  writable: def(kind, body)
activities.survey:
  survey: async def(azure, call)
  parse_versions: def(body)
  parse_size: def(sku, region)
activities.temporal:
  HEARTBEAT_SECONDS: value
  log: value
  definitions: def(azure, kube)
activities.wait:
  TURN_SECONDS: value
  log: value
  Ending:
    class: (failure=None)
    attributes: failure
  ending_of: def(reply)
  wait: async def(azure, call)
activities.workload:
  NODES: value
  POOL_LABEL: value
  TROUBLE: value
  log: value
  check_nodes: async def(azure, call)
  lacking: def(pools, nodes)
  connect: async def(arm, cluster, body=None)
  list_nodes: async def(kube, pool)
  is_out_of_reach: def(error)
  as_failure: def(error, cluster)
aksflow: {}
aksflow.__main__: program
aksflow.azure_access:
  connect: async def(read_secret)
  own_login: def(cloud)
  ask: async def(call, credential, patience)
aksflow.cli:
  app: value
  main: def()
aksflow.commands: {}
aksflow.commands.arguments:
  respelled: def(arguments)
aksflow.commands.clusters:
  app: value
  list_: def(all_namespaces=False, output=None, *, namespace=None, context=None, kubeconfig=None, request_timeout=6.0)
  status: def(name, watch=False, output=None, *, namespace=None, context=None, kubeconfig=None, request_timeout=6.0)
  timeline: def(name, html=False, output=None, *, namespace=None, context=None, kubeconfig=None, request_timeout=6.0)
  wait: def(name, timeout=3600, output=None, *, namespace=None, context=None, kubeconfig=None, request_timeout=6.0)
  kubeconfig_: def(name, file=None, force=False, user=False, *, namespace=None, context=None, kubeconfig=None, request_timeout=6.0)
aksflow.commands.install:
  app: value
  install: def(*, namespace=None, context=None, kubeconfig=None, request_timeout=6.0)
aksflow.commands.local:
  DEFAULT_DIR: value
  app: value
  Dir: value
  Name: value
  Speed: value
  up: def(directory=..., speed=None, resync=None, real_azure=False, only=None, install=True)
  down: def(directory=...)
  kill: def(name, directory=...)
  start: def(name, directory=...)
  status: def(directory=...)
  setup: def()
  demo: def(directory=..., speed=None)
aksflow.commands.manifests:
  app: value
  Identity: value
  WrittenNamespace: value
  ManifestFormat: value
  generate: def(name, location='westeurope', kubernetes_version='v1.34', resource_group=None, subscription=None, identity=None, nodes=2, vm_size='Standard_D2s_v5', pool=None, namespace=None, output=..., *, context=None, kubeconfig=None)
  validate: def(files, recursive=False, namespace='default', output=None, *, context=None, kubeconfig=None)
  plan: def(files, destroy=False, detailed_exitcode=False, recursive=False, output=None, *, namespace=None, context=None, kubeconfig=None, request_timeout=6.0)
  import_: def(name, resource_group=None, subscription=None, cloud='AzurePublicCloud', identity=None, namespace=None, output=..., request_timeout=6.0, *, context=None, kubeconfig=None)
aksflow.commands.options:
  PATIENCE: value
  Format:
    members:
      JSON: json
      YAML: yaml
  Target:
    class: (kubeconfig=None, context=None, namespace=None, request_timeout=6.0)
    attributes: kubeconfig context namespace request_timeout
  seconds: def(text)
  Name: value
  Namespace: value
  Context: value
  Kubeconfig: value
  RequestTimeout: value
  Output: value
  Files: value
  Recursive: value
  Command: value
  targeted: def(command)
  without_kubernetes: def(command)
aksflow.commands.services:
  app: value
  worker: def()
  bridge: def()
aksflow.fleet: {}
aksflow.fleet.chart:
  lines: def(title, operation, columns)
  page: def(title, operation)
aksflow.fleet.following:
  looks: async def(cluster, name)
  show: def(details, output)
  watch: async def(cluster, name, output)
  wait: async def(cluster, name, limit)
aksflow.fleet.history:
  spans_of: async def(workflow_id, patience)
  spans_in: async def(runs, converter)
aksflow.fleet.kubeconfigs:
  fetch: async def(cluster, name, *, user)
  save: def(content, path, *, force)
aksflow.fleet.requests:
  pause: async def(cluster, name)
  resume: async def(cluster, name)
  retry: async def(cluster, name)
  abort: async def(cluster, name)
  BY_VERB: value
aksflow.fleet.state:
  Standing:
    class: (reached=False, failed=False, reason='', message='')
    attributes: reached failed reason message
  condition: def(obj, kind)
  holds: def(obj, kind)
  is_current: def(obj)
  standing: def(objects)
aksflow.fleet.summaries:
  fleet: def(inventory)
  summary: def(objects)
  details: def(objects, events)
  workflow_url: def(workflow_id)
  age: def(timestamp, now)
aksflow.fleet.timeline:
  SIGNAL: value
  AZURE: value
  OURS: value
  WORKLOADS: value
  Span:
    class: (activity, summary, start, end, outcome)
    attributes: activity summary start end outcome
  reaches_back_far_enough: def(spans)
  last_operation: def(spans)
aksflow.fleet.views:
  fleet_table: def(summaries, now, *, namespaces)
  status_tree: def(cluster, now)
  workflow_line: def(cluster)
aksflow.importing:
  address: def(name, group, subscription)
  fetch: async def(ref, cloud, patience)
  manifest: def(ref, cluster, network, namespace, identity, cloud)
aksflow.importing.inversion:
  from_arm: def(shape, body, below=...)
aksflow.install:
  Report:
    class: (applied, beside_cluster_api)
    attributes: applied beside_cluster_api
  install_api: async def(kube)
  capz_leftovers: def(deployments, webhooks)
aksflow.inventory:
  Key: value
  key_of: def(obj)
  title: def(obj)
  is_ours: def(obj)
  cluster_name: def(objects)
  members: def(objects)
  lacks_control_plane: def(cluster)
  Inventory:
    class: (objects=())
    methods:
      __iter__: def()
      add: def(obj)
      get: def(key)
      follow: def(link)
      of_kind: def(kind, namespace=None)
      clusters: def()
      dangling_clusters: def()
      around: def(control_plane)
aksflow.local: {}
aksflow.local.binaries:
  Binary:
    class: (package, version_arguments, oldest, too_new=..., version_pattern='v(\\d+)\\.(\\d+)\\.')
    attributes: package version_arguments oldest too_new version_pattern
    methods:
      accepts: def(version_output)
  SERVERS: value
  BINARIES: value
  cache_dir: def()
  ensure: def(names=...)
  installed: def(package)
  find: def(name, environ=...)
aksflow.local.bootstrap:
  USERS: value
  SERVICE_RULES: value
  prepare_files: def(config)
  publish: def(config, tools)
  prepare_kubernetes: async def(admin_kubeconfig, services)
  kubeconfig: def(folder, user, server)
aksflow.local.components:
  NEEDS: value
  EXTRA_PORTS: value
  Command: value
  Component:
    class: (name, command, ready_url, env=...)
    attributes: name command ready_url env
  select: def(names, *, real_azure)
  known: def(name)
  describe: def(name, config, environ)
  ready_url: def(name, network)
  probe: def(url, ca)
aksflow.local.config:
  LOOPBACK: value
  DEFAULT_SPEED: value
  DEFAULT_RESYNC: value
  USUAL_PORTS: value
  TLS_SERVERS: value
  Folder:
    class: (root)
    attributes: root config summary env ca credentials federated_token
    methods:
      kubeconfig: def(user='admin')
      secret: def(name)
      data: def(component)
      log: def(component)
      record: def(component)
      records: def()
  Network:
    class: (ports=..., hosts=..., bind='127.0.0.1')
    attributes: ports hosts bind
    methods:
      host: def(server)
      address: def(server)
      url: def(server)
      on_loopback: def()
  Config:
    class: (folder, network=..., speed=30.0, resync=60.0, real_azure=False, components=(), tuning=...)
    attributes: folder network speed resync real_azure components tuning
    methods:
      save: def()
      load: static def(folder)
  choose_ports: def(preferred, in_our_use=())
  write_file: def(path, text, mode=384)
aksflow.local.containers:
  STACK: value
  NETWORK: value
  configure: def(environ, folder=...)
  prepare: def(config)
  install: def(config, kubeconfig, port)
  main: def(arguments)
aksflow.local.demo:
  QUICKSTART: value
  NAMESPACE: value
  CLUSTER: value
  CONTROL_PLANE: value
  run_demo: def(stack, speed)
  waiting_for: def(items)
aksflow.local.environment:
  TENANT_ID: value
  CLIENT_ID: value
  SUBSCRIPTION_ID: value
  inherited: def(environ)
  tuning: def(environ)
  for_worker: def(config, environ)
  for_bridge: def(config, environ)
  for_shell: def(config)
  shell_script: def(config)
  is_proxy: def(name)
aksflow.local.processes:
  Process:
    class: (pid, started, fingerprint='')
    attributes: pid started fingerprint
    methods:
      spawn: static def(command, env, *, log, record, fingerprint='')
      running: static def(record)
      alive: def()
      send: def(number)
  stop: def(processes, grace)
aksflow.local.stack:
  READY_SECONDS: value
  Status:
    class: (name, pid, problem)
    attributes: name pid problem
  Stack:
    class: (directory, environ=...)
    attributes: config folder
    methods:
      up: def(*, speed=None, resync=None, real_azure=False, only=None, install=True, ports=..., on_ready=...)
      down: def()
      kill: def(name)
      start: def(name, *, env=None, arguments=())
      status: def()
      process: def(name)
      launch: def(component)
      await_ready: def(component, process)
aksflow.management:
  NoKubernetesError:
    class: (*args)
    bases: plumbing.errors.UserError
  ForbiddenError:
    class: (*args)
    bases: plumbing.errors.UserError
  UnknownClusterError:
    class: (*args)
    bases: plumbing.errors.UserError
  resource_of: def(obj)
  Management:
    class: (client, target)
    attributes: kube namespace patience
    methods:
      ask: async def(call)
      inventory: async def(namespace)
      find: async def(name)
      events: async def(objects)
  connect: async def(target)
  namespace_for: def(target)
aksflow.manifests: {}
aksflow.manifests.checks:
  faults_of: def(document)
  variables_in: def(document)
  metadata_violations: def(obj)
aksflow.manifests.generating:
  generate: def(name, namespace, spec, nodes, size, pools)
aksflow.manifests.parsing:
  MAX_DEPTH: value
  MAX_ALIASED_BYTES: value
  MAX_VALUES: value
  UnreadableError:
    class: (line, message)
    bases: builtins.Exception
    attributes: line
  Node:
    class: (value, line, bare='', children=..., size=8, depth=0)
    attributes: value line bare children size depth
  Repeat:
    class: (key, line, first_line)
    attributes: key line first_line
  scalar: def(text)
  parse: def(text, repeats)
aksflow.manifests.reader:
  MAX_BYTES: value
  Fault:
    class: (file, line, object, field, message, warning=False)
    attributes: file line object field message warning
  Document:
    class: (object, file, node)
    attributes: object file node
    methods:
      find: def(path)
      fault: def(path, message, *, warning=False)
  Manifests:
    class: (documents=..., faults=..., whole=True)
    attributes: documents faults whole
  read: def(sources, namespace, *, recursive=False)
aksflow.manifests.relations:
  relevant: def(manifests)
  own_faults: def(manifests)
  all_faults: def(manifests)
  dangling: def(documents, inventory)
aksflow.manifests.writing:
  PoolOutline:
    class: (spec, replicas=None, version=None)
    attributes: spec replicas version
  cluster_objects: def(name, namespace, control_plane, pools, network=None)
  reference: def(kind, name)
  identity_reference: def(identity)
  to_yaml: def(*documents)
aksflow.preview:
  preview: async def(documents, target, *, destroy)
aksflow.preview.applying:
  Applied:
    class: (declared, inventory=..., faults=..., warnings=..., offline='', hidden=...)
    attributes: declared inventory faults warnings offline hidden
    methods:
      clusters: def()
  apply: async def(documents, target, *, destroy)
aksflow.preview.outcome:
  FieldChange:
    class: (field, before, after, drift=False)
    attributes: field before after drift
  Planned:
    class: (action, summary, resource, starts_after_seconds, typical_seconds=None, method='', nodes='', changes=())
    attributes: action summary resource starts_after_seconds typical_seconds method nodes changes
  Finding:
    class: (reason, message, blocks=False)
    attributes: reason message blocks
  Preview:
    class: (namespace, name, steps=..., findings=..., removed=..., kept=..., typical_seconds=0)
    attributes: namespace name steps findings removed kept typical_seconds is_blocked
  of_write: def(step, call, at, *, rotating)
aksflow.preview.rehearsal:
  rehearse: async def(applied, patience, *, destroy)
aksflow.preview.subject:
  desired_state: def(objects, applied, *, destroy)
aksflow.preview.view:
  as_data: def(previews, faults)
  show: def(previews)
aksflow.terminal:
  console: def(*, stderr=False)
  columns: def()
  printable: def(text)
  line: def(*parts)
  warn: def(message)
  table: def(rows)
  dump: def(data, output)
  duration: def(seconds)
  count: def(number, noun)
azure_sim: {}
azure_sim.__main__: program
azure_sim.aks: {}
azure_sim.aks.actions:
  routes: value
  stop: def(cloud, call)
  start: def(cloud, call)
  rotate_certificates: def(cloud, call)
  abort_cluster: def(cloud, call)
  abort_pool: def(cloud, call)
azure_sim.aks.capacity:
  RESERVED_ADDRESSES: value
  check: def(cloud, pools)
  cores_in_use: def(cloud, subscription, region, ignoring=())
  addresses_in_use: def(cloud, subnet_id, ignoring=())
azure_sim.aks.cluster_spec:
  build: def(cloud, call, current, sent)
azure_sim.aks.clusters:
  routes: value
  view: def(cloud, cluster)
  get: def(cloud, call)
  list_clusters: def(cloud, call)
  list_versions: def(cloud, call)
  put: def(cloud, call)
  update_tags: def(cloud, call)
  retag: def(cloud, call, cluster, tags)
  delete: def(cloud, call)
azure_sim.aks.credentials:
  routes: value
  admin: def(cloud, call)
  user: def(cloud, call)
azure_sim.aks.maintenance:
  routes: value
  list_configurations: def(cloud, call)
  get: def(cloud, call)
  put: def(cloud, call)
  delete: def(cloud, call)
azure_sim.aks.network_profile:
  build: def(current, sent)
  parse_range: def(field, text)
azure_sim.aks.node_group:
  MANAGED_SUBNET: value
  group_id: def(cluster)
  suffix: def(cluster)
  managed_subnet_id: def(cluster)
  identity_ids: def(resource_id)
  identity: def(cluster, name)
  owner: def(cloud, group)
  create: def(cloud, cluster)
  fill_in: def(cluster)
  remove_cluster: def(cloud, cluster)
azure_sim.aks.nodes:
  Node:
    class: (pool, instance)
    attributes: pool instance name vm_id nic_id address ready edits
  pools_of: def(cloud, cluster)
  cluster_of: def(cloud, pool)
  nodes_of: def(pool)
  all_nodes: def(cloud, cluster)
  scale_set_name: def(pool)
  stopped: def(resource)
  wanted_count: def(pool)
  image_of: def(pool)
  needs_roll: def(pool)
  resize: def(pool, count)
  converge: def(pool)
  autoscale: def(pool, count)
azure_sim.aks.pool_spec:
  SPOT_LABEL: value
  SPOT_TAINT: value
  build: def(cloud, call, cluster, name, sent)
azure_sim.aks.pools:
  routes: value
  view: def(pool)
  find: def(cloud, call)
  get: def(cloud, call)
  list_pools: def(cloud, call)
  list_machines: def(cloud, call)
  put: def(cloud, call)
  delete: def(cloud, call)
  provision: def(cloud, cluster, pool)
azure_sim.aks.rules:
  find_cluster: def(cloud, call)
  cluster_id: def(call)
  check_preconditions: def(call, resource)
  check_unchanged: def(before, after, paths, prefix='')
  check_idle: def(cloud, resources)
  check_writable: def(cloud, cluster, pools)
  check_running: def(cluster)
  check_system_pool_remains: def(pools, code='OperationNotAllowed')
azure_sim.aks.schema:
  read: def(call, model, shown)
  merge: def(current, sent)
  same: def(left, right)
azure_sim.aks.versions:
  MAX_SKEW: value
  parse: def(version)
  minor_of: def(version)
  default: def(offered)
  resolve: def(asked, offered, keep=None)
  check_upgrade: def(running, target, offered, *, long_term)
  check_skew: def(pool, version, control_plane)
  catalogue: def(offered)
azure_sim.arm: {}
azure_sim.arm.attachments:
  routes: value
  put_member: def(cloud, call)
  put_extension: def(cloud, call)
  delete: def(cloud, call)
azure_sim.arm.catalog:
  Size:
    class: (name, family, cores, memory_gb)
    bases: builtins.tuple
    attributes: name family cores memory_gb
  region: def(location, code='NoRegisteredProviderFound')
  zones: def(region_name)
  SIZES: value
azure_sim.arm.cidr:
  Network: value
  prefixes_of: def(props)
  parse: def(prefixes)
  within: def(inner, outer)
azure_sim.arm.compute:
  routes: value
  list_scale_sets: def(cloud, call)
  get_scale_set: def(cloud, call)
  list_vms: def(cloud, call)
  list_skus: def(cloud, call)
  list_usages: def(cloud, call)
  scale_sets: def(cloud, group)
azure_sim.arm.endpoints:
  routes: value
  put_endpoint: def(cloud, call)
  delete_endpoint: def(cloud, call)
  list_balancers: def(cloud, call)
  get_balancer: def(cloud, call)
  list_backends: def(cloud, call)
  get_backend: def(cloud, call)
  backend_ids: def(cluster, pool=None)
  balancers: def(cloud, group)
azure_sim.arm.generic:
  routes: value
  view: def(cloud, resource)
  tags_at_scope: def(cloud, call)
  get: def(cloud, call)
  put: def(cloud, call)
  patch: def(cloud, call)
  delete: def(cloud, call)
azure_sim.arm.groups:
  routes: value
  get_subscription: def(cloud, call)
  list_providers: def(cloud, call)
  get_provider: def(cloud, call)
  list_groups: def(cloud, call)
  get: def(cloud, call)
  exists: def(cloud, call)
  put: def(cloud, call)
  patch: def(cloud, call)
  list_resources: def(cloud, call)
  delete: def(cloud, call)
azure_sim.arm.network:
  routes: value
  list_vnets: def(cloud, call)
  get_vnet: def(cloud, call)
  list_usages: def(cloud, call)
  put_vnet: def(cloud, call)
  delete_vnet: def(cloud, call)
  list_subnets: def(cloud, call)
  get_subnet: def(cloud, call)
  put_subnet: def(cloud, call)
  delete_subnet: def(cloud, call)
  begin_put: def(cloud, call, targets, region, *, changed=True)
  begin_delete: def(cloud, call, targets, region)
azure_sim.arm.polling:
  routes: value
  get_status: def(cloud, call)
  get_result: def(cloud, call)
  get_group_deletion: def(cloud, call)
  group_deletion_pending: def(cloud, call, operation)
azure_sim.arm.roles:
  routes: value
  list_assignments: def(cloud, call)
  get: def(cloud, call)
  put: def(cloud, call)
  delete: def(cloud, call)
azure_sim.arm.vnets:
  refusal: def(status, code, message)
  new_resource: def(resource_id, kind, props, **more)
  inputs: def(props)
  objects: def(value, field)
  build_vnet: def(vnet_id, region, sent)
  build_subnet: def(vnet, name, sent)
  check_layout: def(cloud, vnet, subnets)
  check_unused: def(cloud, subnet, verb='Deleted')
  check_preconditions: def(call, resource, sent)
  check_idle: def(cloud, resource)
  subnets_of: def(cloud, vnet)
  vnet_view: def(cloud, vnet)
  subnet_view: def(cloud, subnet)
azure_sim.cloud:
  RUNNING: value
  Operation:
    class: (id, kind, targets, client, start, due, end=None, status='InProgress', error=None, doom=None, heal_after=None, held_by='', options=...)
    attributes: id kind targets client start due end status error doom heal_after held_by options running
  SigningKey:
    class: (value)
    attributes: value
  Cloud:
    class: (directory, *, speed, operator_token, ca_pem, public_url)
    attributes: speed operator_token ca_pem public_url throttle resources operations faults subscriptions clients requests tokens signing_key cluster_ids agenda
    methods:
      schedule: def(operation)
      commit: def()
      close: def()
      settings: def(subscription)
      running_on: def(resource)
      group: def(call)
      require: def(call, resource_id=None)
      set_tags: def(resource, tags)
azure_sim.control:
  routes: value
  health: def(cloud, call)
  list_requests: def(cloud, call)
  list_token_requests: def(cloud, call)
  list_operations: def(cloud, call)
  dump_resources: def(cloud, call)
  list_faults: def(cloud, call)
  add_fault: def(cloud, call)
  remove_faults: def(cloud, call)
  change_subscription: def(cloud, call)
  set_client: def(cloud, call)
  control_cluster: def(cloud, call)
  control_pool: def(cloud, call)
azure_sim.durations:
  SECONDS: value
  PRINCIPAL_REPLICATION: value
azure_sim.entra:
  routes: value
  AKS_SERVER_APP: value
  HOME_TENANT: value
  guid: def(*names)
  claims_of: def(cloud, call)
  unauthorized: def(call, code, message)
  discover: def(cloud, call)
  discover_instance: def(cloud, call)
  describe_cloud: def(cloud, call)
  client_credentials: def(cloud, call)
  managed_identity: def(cloud, call)
azure_sim.faults:
  Fault:
    class: (*, path='', method=None, client_id=None, subscription=None, times=None, after=0, status=None, code='InjectedFault', message=None, retry_after=None, fail=None, heal_after=None, hold=False, empty=False, drop=False, next_link=None, operation_url=None)
    bases: azure_sim.settings.Strict
    attributes: path method client_id subscription times after status code message retry_after fail heal_after hold empty drop next_link operation_url changes_operation changes_reply
    methods:
      matches: def(call)
  take: def(faults, call, wanted)
azure_sim.gateway:
  OPERATOR: value
  serve: def(cloud, call)
azure_sim.kube: {}
azure_sim.kube.api:
  serve: def(cloud, call)
  version: def(cloud, call)
  discover_versions: def(cloud, call)
  discover_groups: def(cloud, call)
  discover_resources: def(cloud, call)
  list_nodes: def(cloud, call)
  get_node: def(cloud, call)
  patch_node: def(cloud, call)
  list_pods: def(cloud, call)
  get_pod: def(cloud, call)
  evict_pod: def(cloud, call)
azure_sim.kube.objects:
  DAEMON_SET: value
  merge_patch: def(target, patch)
  node_object: def(cluster, node)
  daemon_pod: def(node)
  pod_object: def(cluster, pod)
  table: def(kind, items, age)
azure_sim.kube.workloads:
  pods_of: def(cluster)
  start_system_pods: def(cluster)
  start_pods: def(cluster, pool, count, app='app')
  set_budget: def(cluster, pool, *, blocking)
  is_blocked: def(cluster, pod)
  drain_problem: def(cluster, draining)
  evict: def(pod)
  schedule: def(cluster, present)
azure_sim.operations:
  Effect: value
  on_finish: def(*kinds)
  begin: def(cloud, call, kind, state, targets, *, seconds=None)
  advance: def(cloud, now)
  release: def(cloud, fault_id, now)
  cancel: def(cloud, resources, now, code)
  headers: def(cloud, call, operation, region, retry_after=0)
  retry_header: def(cloud, seconds)
  renew_etag: def(resource)
azure_sim.quirks:
  EXTRA_FIELD: value
  apply: def(settings, call, reply)
azure_sim.server:
  logger: value
  Options:
    class: (directory, cert, key, ca, operator_token, host='127.0.0.1', port=0, speed=1, public_url='')
    attributes: directory cert key ca operator_token host port speed public_url
  serving: async def(options)
azure_sim.settings:
  Proof: value
  FullVersion: value
  Strict:
    class: ()
  Subscription:
    class: (*, quotas=..., quota_fails_late=False, versions=..., restricted_sizes=..., denied_actions=..., append_tags=..., override_tags=..., clock_offset_days=0, shuffle_lists=False, change_case=False, extra_field=False, full_versions=False, vnet_races=False)
    bases: azure_sim.settings.Strict
    attributes: quotas quota_fails_late versions restricted_sizes denied_actions append_tags override_tags clock_offset_days shuffle_lists change_case extra_field full_versions vnet_races
    methods:
      quota: def(name)
      restricts: def(size)
      tags_after_policy: def(tags)
  Client:
    class: (*, secrets=None, proofs=None, token_lifetime=3600, revoke_tokens=False, generation=0)
    bases: azure_sim.settings.Strict
    attributes: secrets proofs token_lifetime revoke_tokens generation
  ClusterControls:
    class: (*, api_unreachable=False)
    bases: azure_sim.settings.Strict
    attributes: api_unreachable
  PoolControls:
    class: (*, count=None, before_next_write=False, pods=0, drain_blocked=None, nodes_ready=None, in_load_balancer=None)
    bases: azure_sim.settings.Strict
    attributes: count before_next_write pods drain_blocked nodes_ready in_load_balancer
azure_sim.store:
  GROUPS: value
  CLUSTERS: value
  POOLS: value
  VNETS: value
  SUBNETS: value
  connect: def(directory)
  Table:
    class: (db, kind, load)
    attributes: rows
    methods:
      get: def(key)
      put: def(key, row)
      drop: def(key)
      flush: def()
  Log:
    class: (db, kind)
    methods:
      append: def(owner, entry)
      read: def(owner, since=0)
  Resource:
    class: (id, body, hidden=..., last_operation='')
    attributes: id body hidden last_operation key name parent_id subscription type props state
  type_of: def(path)
  Resources:
    class: (db)
    bases: azure_sim.store.Table
    methods:
      save: def(resource)
      remove: def(resource)
      children: def(collection)
      of_type: def(subscription, resource_type)
      on_subnet: def(subnet_id)
      under: def(scope)
azure_sim.throttle:
  Limit:
    class: (burst, per_second)
    bases: builtins.tuple
    attributes: burst per_second
  LIMITS: value
  Throttle:
    class: (speed)
    methods:
      draw: def(call, bucket, scope='')
azure_sim.wire:
  Json: value
  SUBSCRIPTION: value
  GROUP: value
  CLUSTER: value
  POOL: value
  Call:
    class: (method, origin, path, query, headers, content, now, args=..., client_id='', tenant_id='', buckets=...)
    attributes: method origin path query headers content now args client_id tenant_id buckets bearer subscription preview
    methods:
      __getitem__: def(name)
      json: def()
  Reply:
    class: (status, body=None, headers=..., dropped=False)
    attributes: status body headers dropped
  RefusalError:
    class: (reply, code='', message='')
    bases: builtins.Exception
    attributes: reply code message
  arm_error: def(status, code, message, **more)
  gateway_error: def(status, code, message)
  aks_error: def(status, code, message, **more)
  invalid: def(message, code='InvalidParameter')
  Handler: value
  Router:
    class: (*parts)
    methods:
      'on': def(method, *templates)
      serve: def(cloud, call)
  page: def(call, items, view, size=100, *, empty_last_page=False)
  subscription_of: def(path)
  timestamp: def(seconds)
  dig: def(body, path)
  without: def(body, names)
cluster_model: {}
cluster_model.api:
  KINDS: value
  ApiKind:
    class: (name, plural, short_name, description, spec, status, group='infrastructure.cluster.x-k8s.io', versions=..., rules=(), changes=())
    attributes: name plural short_name description spec status group versions rules changes
  Violation:
    class: (field, message)
    attributes: field message
  validate: def(obj)
  with_defaults: def(obj)
cluster_model.api.arm:
  Bodies:
    class: (body=..., defaults=..., initial=...)
    attributes: body defaults initial
    methods:
      put: def(layer, path, value)
      merged: def()
  place: def(mark, name, below)
  to_arm: def(block, below=...)
  entry: def(block)
  ids: def(values)
cluster_model.api.attachments:
  FleetName: value
  Date: value
  Weekday: value
  FleetMember:
    class: (*, managerName, managerResourceGroup, name=None, group='default')
    bases: cluster_model.api.marks.Block
    attributes: managerName managerResourceGroup name group
  ExtensionPlan:
    class: (*, name=None, product=None, publisher=None, version=None, promotionCode=None)
    bases: cluster_model.api.marks.Block
    attributes: name product publisher version promotionCode
  ExtensionScope:
    class: (*, scopeType, releaseNamespace=None, targetNamespace=None)
    bases: cluster_model.api.marks.Block
    attributes: scopeType releaseNamespace targetNamespace rules
  Extension:
    class: (*, name, extensionType, autoUpgradeMinorVersion=True, version=None, releaseTrain=None, configurationSettings=None, aksAssignedIdentityType=None, identity=None, plan=None, scope=None)
    bases: cluster_model.api.marks.Block
    attributes: name extensionType autoUpgradeMinorVersion version releaseTrain configurationSettings aksAssignedIdentityType identity plan scope rules
  DateSpan:
    class: (*, start, end)
    bases: cluster_model.api.marks.Block
    attributes: start end rules
  MaintenanceWindow:
    class: (*, type, frequency='Weekly', interval=1, dayOfWeek=None, weekIndex=None, dayOfMonth=None, startTime, durationHours=4, utcOffset='+00:00', startDate=None, notAllowedDates=None)
    bases: cluster_model.api.marks.Block
    attributes: type frequency interval dayOfWeek weekIndex dayOfMonth startTime durationHours utcOffset startDate notAllowedDates rules
cluster_model.api.control_plane:
  region: def(location)
  Empty:
    class: ()
    bases: cluster_model.api.marks.Block
  ControlPlaneSpec:
    class: (*, version, location, subscriptionID=None, resourceGroupName=None, nodeResourceGroupName=None, azureEnvironment=None, identityRef=None, additionalTags=None, sshPublicKey=None, dnsPrefix=None, controlPlaneEndpoint=None, sku=None, identity=None, kubeletUserAssignedIdentity=None, virtualNetwork=None, networkPlugin='azure', networkPluginMode=None, networkPolicy=None, networkDataplane=None, outboundType=None, dnsServiceIP=None, loadBalancerSKU='Standard', loadBalancerProfile=None, apiServerAccessProfile=None, httpProxyConfig=None, aadProfile=None, disableLocalAccounts=None, addonProfiles=None, autoUpgradeProfile=None, autoscalerProfile=None, oidcIssuerProfile=..., securityProfile=None, fleetsMember=None, extensions=None, enablePreviewFeatures=False, asoManagedClusterPatches=None, machineTemplate=None, adoptExisting=None, deletionPolicy='Delete', deletionProtection=None, driftPolicy='Correct', powerState=None, maintenanceWindows=None, armOverlay=None)
    bases: cluster_model.api.marks.Block
    attributes: version location subscriptionID resourceGroupName nodeResourceGroupName azureEnvironment identityRef additionalTags sshPublicKey dnsPrefix controlPlaneEndpoint sku identity kubeletUserAssignedIdentity virtualNetwork networkPlugin networkPluginMode networkPolicy networkDataplane outboundType dnsServiceIP loadBalancerSKU loadBalancerProfile apiServerAccessProfile httpProxyConfig aadProfile disableLocalAccounts addonProfiles autoUpgradeProfile autoscalerProfile oidcIssuerProfile securityProfile fleetsMember extensions enablePreviewFeatures asoManagedClusterPatches machineTemplate adoptExisting deletionPolicy deletionProtection driftPolicy powerState maintenanceWindows armOverlay rules
  ManagedClusterSpec:
    class: (*, controlPlaneEndpoint=None)
    bases: cluster_model.api.marks.Block
    attributes: controlPlaneEndpoint
cluster_model.api.control_plane_rules:
  subnet_range: def(spec)
  RULES: value
  NAME_RULE: value
  CHANGES: value
cluster_model.api.core:
  NO_CLUSTER_CLASS: value
  unsupported_kind: def(kind, expected)
  Seconds: value
  Reference:
    class: (*, apiVersion=None, kind, name, namespace=None, uid=None, resourceVersion=None, fieldPath=None, apiGroup=None)
    bases: cluster_model.api.values.ObjectReference
    attributes: apiGroup kind name
  Ranges:
    class: (*, cidrBlocks=None)
    bases: cluster_model.api.marks.Block
    attributes: cidrBlocks
  ClusterNetwork:
    class: (*, pods=None, services=None, apiServerPort=None, serviceDomain=None)
    bases: cluster_model.api.marks.Block
    attributes: pods services apiServerPort serviceDomain
  Gate:
    class: (*, conditionType, polarity=None)
    bases: cluster_model.api.marks.Block
    attributes: conditionType polarity
  ClusterSpec:
    class: (*, controlPlaneRef=None, infrastructureRef=None, clusterNetwork=None, paused=None, controlPlaneEndpoint=None, availabilityGates=None, topology=None)
    bases: cluster_model.api.marks.Block
    attributes: controlPlaneRef infrastructureRef clusterNetwork paused controlPlaneEndpoint availabilityGates topology
  Bootstrap:
    class: (*, dataSecretName=None, configRef=None)
    bases: cluster_model.api.marks.Block
    attributes: dataSecretName configRef
  Deletion:
    class: (*, nodeDrainTimeoutSeconds=None, nodeVolumeDetachTimeoutSeconds=None, nodeDeletionTimeoutSeconds=None)
    bases: cluster_model.api.marks.Block
    attributes: nodeDrainTimeoutSeconds nodeVolumeDetachTimeoutSeconds nodeDeletionTimeoutSeconds
  MachineSpec:
    class: (*, infrastructureRef, version=None, clusterName=None, bootstrap=None, providerID=None, failureDomain=None, readinessGates=None, taints=None, minReadySeconds=None, deletion=None, nodeDrainTimeout=None, nodeVolumeDetachTimeout=None, nodeDeletionTimeout=None)
    bases: cluster_model.api.marks.Block
    attributes: infrastructureRef version clusterName bootstrap providerID failureDomain readinessGates taints minReadySeconds deletion nodeDrainTimeout nodeVolumeDetachTimeout nodeDeletionTimeout
  TemplateMetadata:
    class: (*, labels=None, annotations=None)
    bases: cluster_model.api.marks.Block
    attributes: labels annotations
  MachineTemplate:
    class: (*, metadata=None, spec)
    bases: cluster_model.api.marks.Block
    attributes: metadata spec
  MachinePoolSpec:
    class: (*, clusterName, replicas=None, template, providerIDList=None, failureDomains=None, minReadySeconds=None)
    bases: cluster_model.api.marks.Block
    attributes: clusterName replicas template providerIDList failureDomains minReadySeconds rules
  MACHINE_POOL_CHANGES: value
cluster_model.api.identity:
  Namespaces: value
  Requirement:
    class: (*, key, operator, values=None)
    bases: cluster_model.api.marks.Block
    attributes: key operator values
  Selector:
    class: (*, matchLabels=None, matchExpressions=None)
    bases: cluster_model.api.marks.Block
    attributes: matchLabels matchExpressions
  AllowedNamespaces:
    class: (*, list=None, selector=None)
    bases: cluster_model.api.marks.Block
    attributes: list selector
  SecretReference:
    class: (*, name=None, namespace=None)
    bases: cluster_model.api.marks.Block
    attributes: name namespace
  IdentitySpec:
    class: (*, type, tenantID, clientID, clientSecret=None, certPath=None, allowedNamespaces=None, resourceID=None, userAssignedIdentityCredentialsPath=None, userAssignedIdentityCredentialsCloudType=None)
    bases: cluster_model.api.marks.Block
    attributes: type tenantID clientID clientSecret certPath allowedNamespaces resourceID userAssignedIdentityCredentialsPath userAssignedIdentityCredentialsCloudType rules
cluster_model.api.kinds:
  CORE_GROUP: value
  PROVIDER_GROUP: value
  ApiKind:
    class: (name, plural, short_name, description, spec, status, group='infrastructure.cluster.x-k8s.io', versions=..., rules=(), changes=())
    attributes: name plural short_name description spec status group versions rules changes
  Named:
    class: (name, spec)
    attributes: name spec
  CLUSTER: value
  MACHINE_POOL: value
  CONTROL_PLANE: value
  MANAGED_CLUSTER: value
  POOL: value
  IDENTITY: value
  KINDS: value
cluster_model.api.marks:
  Layer: value
  Arm:
    class: (path=None, convert=None, layer=None)
    attributes: path convert layer
  Check:
    class: ()
    methods:
      fault: def(value)
  Rule:
    class: (cel, holds, message, field='')
    bases: cluster_model.api.marks.Check
    attributes: cel holds message field
    methods:
      fault: def(value)
  Matches:
    class: (pattern, expected)
    bases: cluster_model.api.marks.Check
    attributes: pattern expected anchored message
    methods:
      accepts: def(value)
      fault: def(value)
  Keyed:
    class: (key)
    bases: cluster_model.api.marks.Check
    attributes: key
    methods:
      fault: def(value)
  Frozen:
    class: (unset=(), cleared=None, may_set=False, may_clear=False, ignoring='', quantity=False)
    attributes: unset cleared may_set may_clear ignoring quantity
  Rotates:
    class: (unset=(), cleared=None, may_set=False, may_clear=False, ignoring='', quantity=False)
    bases: cluster_model.api.marks.Frozen
  Kept:
    class: (instead, unless='false')
    attributes: instead unless
  Change:
    class: (field, cel, message, message_cel='')
    attributes: field cel message message_cel
  most: def(length)
  between: def(low, high=2147483647)
  refused: def(message)
  FILLED: value
  Block:
    class: ()
    attributes: rules
cluster_model.api.network:
  VNET_CIDR: value
  OVERLAY_VNET_CIDR: value
  SUBNET_CIDR: value
  OVERLAY_SUBNET_CIDR: value
  ITS_NAME: value
  ITS_SUBSCRIPTION: value
  ITS_GROUP: value
  ServiceEndpoint:
    class: (*, service, locations)
    bases: cluster_model.api.marks.Block
    attributes: service locations
  PrivateLinkConnection:
    class: (*, name=None, privateLinkServiceID, groupIDs=None, requestMessage=None)
    bases: cluster_model.api.marks.Block
    attributes: name privateLinkServiceID groupIDs requestMessage
  PrivateEndpoint:
    class: (*, name, location=None, customNetworkInterfaceName=None, privateIPAddresses=None, applicationSecurityGroups=None, manualApproval=None, privateLinkServiceConnections)
    bases: cluster_model.api.marks.Block
    attributes: name location customNetworkInterfaceName privateIPAddresses applicationSecurityGroups manualApproval privateLinkServiceConnections
  Subnet:
    class: (*, name=None, cidrBlock='10.240.0.0/16', serviceEndpoints=None, privateEndpoints=None)
    bases: cluster_model.api.marks.Block
    attributes: name cidrBlock serviceEndpoints privateEndpoints rules
  VirtualNetwork:
    class: (*, managedByAKS=None, name=None, resourceGroup=None, cidrBlock='10.0.0.0/8', subnet=None)
    bases: cluster_model.api.marks.Block
    attributes: managedByAKS name resourceGroup cidrBlock subnet rules
  LoadBalancerProfile:
    class: (*, managedOutboundIPs=None, outboundIPPrefixes=None, outboundIPs=None, allocatedOutboundPorts=None, idleTimeoutInMinutes=None)
    bases: cluster_model.api.marks.Block
    attributes: managedOutboundIPs outboundIPPrefixes outboundIPs allocatedOutboundPorts idleTimeoutInMinutes rules
  ApiServerAccessProfile:
    class: (*, authorizedIPRanges=None, enablePrivateCluster=None, enablePrivateClusterPublicFQDN=None, privateDNSZone=None)
    bases: cluster_model.api.marks.Block
    attributes: authorizedIPRanges enablePrivateCluster enablePrivateClusterPublicFQDN privateDNSZone rules
  HttpProxyConfig:
    class: (*, httpProxy=None, httpsProxy=None, noProxy=None, trustedCa=None)
    bases: cluster_model.api.marks.Block
    attributes: httpProxy httpsProxy noProxy trustedCa
cluster_model.api.node_config:
  UnsafeSysctl: value
  SocketBuffer: value
  KubeletConfig:
    class: (*, cpuManagerPolicy=None, cpuCfsQuota=None, cpuCfsQuotaPeriod=None, imageGcHighThreshold=None, imageGcLowThreshold=None, topologyManagerPolicy=None, allowedUnsafeSysctls=None, failSwapOn=None, containerLogMaxSizeMB=None, containerLogMaxFiles=None, podMaxPids=None)
    bases: cluster_model.api.marks.Block
    attributes: cpuManagerPolicy cpuCfsQuota cpuCfsQuotaPeriod imageGcHighThreshold imageGcLowThreshold topologyManagerPolicy allowedUnsafeSysctls failSwapOn containerLogMaxSizeMB containerLogMaxFiles podMaxPids rules
  Sysctls:
    class: (*, fsAioMaxNr=None, fsFileMax=None, fsInotifyMaxUserWatches=None, fsNrOpen=None, kernelThreadsMax=None, netCoreNetdevMaxBacklog=None, netCoreOptmemMax=None, netCoreRmemDefault=None, netCoreRmemMax=None, netCoreSomaxconn=None, netCoreWmemDefault=None, netCoreWmemMax=None, netIpv4IPLocalPortRange=None, netIpv4NeighDefaultGcThresh1=None, netIpv4NeighDefaultGcThresh2=None, netIpv4NeighDefaultGcThresh3=None, netIpv4TCPFinTimeout=None, netIpv4TCPKeepaliveProbes=None, netIpv4TCPKeepaliveTime=None, netIpv4TCPMaxSynBacklog=None, netIpv4TCPMaxTwBuckets=None, netIpv4TCPTwReuse=None, netIpv4TCPkeepaliveIntvl=None, netNetfilterNfConntrackBuckets=None, netNetfilterNfConntrackMax=None, vmMaxMapCount=None, vmSwappiness=None, vmVfsCachePressure=None)
    bases: cluster_model.api.marks.Block
    attributes: fsAioMaxNr fsFileMax fsInotifyMaxUserWatches fsNrOpen kernelThreadsMax netCoreNetdevMaxBacklog netCoreOptmemMax netCoreRmemDefault netCoreRmemMax netCoreSomaxconn netCoreWmemDefault netCoreWmemMax netIpv4IPLocalPortRange netIpv4NeighDefaultGcThresh1 netIpv4NeighDefaultGcThresh2 netIpv4NeighDefaultGcThresh3 netIpv4TCPFinTimeout netIpv4TCPKeepaliveProbes netIpv4TCPKeepaliveTime netIpv4TCPMaxSynBacklog netIpv4TCPMaxTwBuckets netIpv4TCPTwReuse netIpv4TCPkeepaliveIntvl netNetfilterNfConntrackBuckets netNetfilterNfConntrackMax vmMaxMapCount vmSwappiness vmVfsCachePressure
  LinuxOsConfig:
    class: (*, swapFileSizeMB=None, transparentHugePageEnabled=None, transparentHugePageDefrag=None, sysctls=None)
    bases: cluster_model.api.marks.Block
    attributes: swapFileSizeMB transparentHugePageEnabled transparentHugePageDefrag sysctls
cluster_model.api.overlay:
  MAX_BYTES: value
  MAX_DEPTH: value
  Overlay:
    class: (top, tags, forbidden, read)
    bases: cluster_model.api.marks.Check
    attributes: top tags forbidden read
    methods:
      fault: def(value)
  CLUSTER_OVERLAY: value
  POOL_OVERLAY: value
cluster_model.api.pool:
  MAX_NODES: value
  NodeShare: value
  OsSku: value
  Scaling:
    class: (*, minSize, maxSize)
    bases: cluster_model.api.marks.Block
    attributes: minSize maxSize rules
  Taint:
    class: (*, key, value, effect)
    bases: cluster_model.api.marks.Block
    attributes: key value effect
  UpgradeSettings:
    class: (*, maxSurge=None, maxUnavailable=None, drainTimeoutInMinutes=None, nodeSoakDurationInMinutes=None, undrainableNodeBehavior=None)
    bases: cluster_model.api.marks.Block
    attributes: maxSurge maxUnavailable drainTimeoutInMinutes nodeSoakDurationInMinutes undrainableNodeBehavior
  PoolSpec:
    class: (*, name=None, mode, sku, osType='Linux', osDiskSizeGB=None, osDiskType='Managed', kubeletDiskType=None, maxPods=None, availabilityZones=None, subnetName=None, scaling=None, scaleDownMode='Delete', scaleSetPriority=None, spotMaxPrice=None, nodeLabels=None, taints=None, additionalTags=None, enableUltraSSD=None, enableNodePublicIP=None, nodePublicIPPrefixID=None, enableFIPS=None, enableEncryptionAtHost=None, kubeletConfig=None, linuxOSConfig=None, asoManagedClustersAgentPoolPatches=None, providerIDList=None, replacementPolicy='Refuse', osSKU=None, upgradeSettings=None, armOverlay=None)
    bases: cluster_model.api.marks.Block
    attributes: name mode sku osType osDiskSizeGB osDiskType kubeletDiskType maxPods availabilityZones subnetName scaling scaleDownMode scaleSetPriority spotMaxPrice nodeLabels taints additionalTags enableUltraSSD enableNodePublicIP nodePublicIPPrefixID enableFIPS enableEncryptionAtHost kubeletConfig linuxOSConfig asoManagedClustersAgentPoolPatches providerIDList replacementPolicy osSKU upgradeSettings armOverlay rules
  NAME_RULES: value
cluster_model.api.profiles:
  Count: value
  Minutes: value
  Seconds: value
  Duration: value
  Percentage: value
  Fraction: value
  Switch: value
  Sku:
    class: (*, tier='Free')
    bases: cluster_model.api.marks.Block
    attributes: tier
  ClusterIdentity:
    class: (*, type='SystemAssigned', userAssignedIdentityResourceID=None)
    bases: cluster_model.api.marks.Block
    attributes: type userAssignedIdentityResourceID rules
  AadProfile:
    class: (*, managed, adminGroupObjectIDs)
    bases: cluster_model.api.marks.Block
    attributes: managed adminGroupObjectIDs
  AddonProfile:
    class: (*, name, enabled, config=None)
    bases: cluster_model.api.marks.Block
    attributes: name enabled config
  AutoUpgradeProfile:
    class: (*, upgradeChannel=None)
    bases: cluster_model.api.marks.Block
    attributes: upgradeChannel
  OidcIssuerProfile:
    class: (*, enabled=False)
    bases: cluster_model.api.marks.Block
    attributes: enabled
  KeyVaultKms:
    class: (*, enabled, keyID, keyVaultNetworkAccess='Public', keyVaultResourceID=None)
    bases: cluster_model.api.marks.Block
    attributes: enabled keyID keyVaultNetworkAccess keyVaultResourceID rules
  Feature:
    class: (*, enabled)
    bases: cluster_model.api.marks.Block
    attributes: enabled
  Defender:
    class: (*, logAnalyticsWorkspaceResourceID, securityMonitoring)
    bases: cluster_model.api.marks.Block
    attributes: logAnalyticsWorkspaceResourceID securityMonitoring
  ImageCleaner:
    class: (*, enabled, intervalHours=None)
    bases: cluster_model.api.profiles.Feature
    attributes: intervalHours
  SecurityProfile:
    class: (*, azureKeyVaultKms=None, defender=None, imageCleaner=None, workloadIdentity=None)
    bases: cluster_model.api.marks.Block
    attributes: azureKeyVaultKms defender imageCleaner workloadIdentity
  AutoscalerProfile:
    class: (*, balanceSimilarNodeGroups='false', expander='random', maxEmptyBulkDelete='10', maxGracefulTerminationSec='600', maxNodeProvisionTime='15m', maxTotalUnreadyPercentage='45', newPodScaleUpDelay='0s', okTotalUnreadyCount='3', scaleDownDelayAfterAdd='10m', scaleDownDelayAfterDelete='10s', scaleDownDelayAfterFailure='3m', scaleDownUnneededTime='10m', scaleDownUnreadyTime='20m', scaleDownUtilizationThreshold='0.5', scanInterval='10s', skipNodesWithLocalStorage='false', skipNodesWithSystemPods='true')
    bases: cluster_model.api.marks.Block
    attributes: balanceSimilarNodeGroups expander maxEmptyBulkDelete maxGracefulTerminationSec maxNodeProvisionTime maxTotalUnreadyPercentage newPodScaleUpDelay okTotalUnreadyCount scaleDownDelayAfterAdd scaleDownDelayAfterDelete scaleDownDelayAfterFailure scaleDownUnneededTime scaleDownUnreadyTime scaleDownUtilizationThreshold scanInterval skipNodesWithLocalStorage skipNodesWithSystemPods
cluster_model.api.shape:
  Shape:
    class: (form, fields=..., item=None, rules=(), enum=(), marks=(), required=False, default=None, description='')
    attributes: form fields item rules enum marks required default description
    methods:
      marked: def(kind)
      limit: def(name)
  shape_of: def(block)
  leaves: def(shape, path)
  defaulted: def(shape, value)
cluster_model.api.status:
  Written:
    class: ()
    bases: cluster_model.api.marks.Block
  Condition:
    class: (*, type, status, reason=None, message=None, severity=None, lastTransitionTime=None, observedGeneration=None)
    bases: cluster_model.api.status.Written
    attributes: type status reason message severity lastTransitionTime observedGeneration
  Activity:
    class: (*, summary=None, since=None)
    bases: cluster_model.api.status.Written
    attributes: summary since
  Upgrade:
    class: (*, route=None, position=None)
    bases: cluster_model.api.status.Written
    attributes: route position
  Drift:
    class: (*, resource=None, field=None, declared=None, actual=None)
    bases: cluster_model.api.status.Written
    attributes: resource field declared actual
  Issuer:
    class: (*, issuerURL=None)
    bases: cluster_model.api.status.Written
    attributes: issuerURL
  Initialization:
    class: (*, provisioned=None, controlPlaneInitialized=None, infrastructureProvisioned=None, bootstrapDataSecretCreated=None)
    bases: cluster_model.api.status.Written
    attributes: provisioned controlPlaneInitialized infrastructureProvisioned bootstrapDataSecretCreated
  Status:
    class: (*, observedGeneration=None, conditions=None)
    bases: cluster_model.api.status.Written
    attributes: observedGeneration conditions
  ProviderStatus:
    class: (*, observedGeneration=None, conditions=None, ready=None, initialization=None)
    bases: cluster_model.api.status.Status
    attributes: ready initialization
  AzureStatus:
    class: (*, observedGeneration=None, conditions=None, ready=None, initialization=None, resourceID=None, version=None, activities=None, specDigest=None, longRunningOperationStates=None)
    bases: cluster_model.api.status.ProviderStatus
    attributes: resourceID version activities specDigest longRunningOperationStates
  ControlPlaneStatus:
    class: (*, observedGeneration=None, conditions=None, ready=None, initialization=None, resourceID=None, version=None, activities=None, specDigest=None, longRunningOperationStates=None, phase=None, initialized=None, externalManagedControlPlane=None, autoUpgradeVersion=None, oidcIssuerProfile=None, workflowID=None, desiredDigest=None, upgrade=None, drift=None, secrets=None, configMaps=None)
    bases: cluster_model.api.status.AzureStatus
    attributes: phase initialized externalManagedControlPlane autoUpgradeVersion oidcIssuerProfile workflowID desiredDigest upgrade drift secrets configMaps
  PoolStatus:
    class: (*, observedGeneration=None, conditions=None, ready=None, initialization=None, resourceID=None, version=None, activities=None, specDigest=None, longRunningOperationStates=None, replicas=None, followedCount=None, errorReason=None, errorMessage=None)
    bases: cluster_model.api.status.AzureStatus
    attributes: replicas followedCount errorReason errorMessage
  CoreStatus:
    class: (*, observedGeneration=None, conditions=None, phase=None, infrastructureReady=None, initialization=None, failureReason=None, failureMessage=None, v1beta2=None, deprecated=None)
    bases: cluster_model.api.status.Status
    attributes: phase infrastructureReady initialization failureReason failureMessage v1beta2 deprecated
  ClusterStatus:
    class: (*, observedGeneration=None, conditions=None, phase=None, infrastructureReady=None, initialization=None, failureReason=None, failureMessage=None, v1beta2=None, deprecated=None, controlPlaneReady=None, controlPlane=None, workers=None, failureDomains=None)
    bases: cluster_model.api.status.CoreStatus
    attributes: controlPlaneReady controlPlane workers failureDomains
  MachinePoolStatus:
    class: (*, observedGeneration=None, conditions=None, phase=None, infrastructureReady=None, initialization=None, failureReason=None, failureMessage=None, v1beta2=None, deprecated=None, bootstrapReady=None, replicas=None, readyReplicas=None, availableReplicas=None, unavailableReplicas=None, upToDateReplicas=None, nodeRefs=None, versions=None)
    bases: cluster_model.api.status.CoreStatus
    attributes: bootstrapReady replicas readyReplicas availableReplicas unavailableReplicas upToDateReplicas nodeRefs versions
cluster_model.api.validation:
  Violation:
    class: (field, message)
    attributes: field message
  Reading:
    class: (spec, violations, dropped)
    attributes: spec violations dropped
  validate: def(obj)
  with_defaults: def(obj)
  read: def(kind, block, obj, stand_ins)
cluster_model.api.values:
  Network: value
  network: def(text)
  is_address: def(text)
  inside: def(address, cidr)
  NAME: value
  GROUP_NAME: value
  ARM_ID: value
  VERSION: value
  VM_SIZE: value
  RESERVED_TAGS: value
  NO_RESERVED_TAGS: value
  Short: value
  Name: value
  GroupName: value
  ArmId: value
  Version: value
  Location: value
  ObjectName: value
  Cidr: value
  Address: value
  Tags: value
  Settings: value
  Labels: value
  Patches: value
  ProviderIds: value
  Endpoint:
    class: (*, host=None, port=None)
    bases: cluster_model.api.marks.Block
    attributes: host port
  ObjectReference:
    class: (*, apiVersion=None, kind=None, name=None, namespace=None, uid=None, resourceVersion=None, fieldPath=None)
    bases: cluster_model.api.marks.Block
    attributes: apiVersion kind name namespace uid resourceVersion fieldPath
cluster_model.assembly:
  assemble: def(objects, policy)
  identity: value
  links: value
cluster_model.assembly.control_plane:
  control_plane_of: def(objects, policy)
cluster_model.assembly.identity:
  namespace_allowed: def(identity, namespace, labels)
  may_use_secret: def(identity, policy)
  credential_of: def(objects, policy, cloud)
cluster_model.assembly.limits:
  MAX_BYTES: value
  fitted: def(desired)
cluster_model.assembly.links:
  Link:
    class: (kind, name, namespace, group='', unsupported='')
    attributes: kind name namespace group unsupported
  control_plane_of: def(cluster)
  managed_cluster_of: def(cluster)
  pool_of: def(machine_pool)
  unsupported: def(obj)
  cluster_name_of: def(control_plane, cluster)
  identity_of: def(control_plane)
  secret_of: def(identity)
  replicas_managed_externally: def(machine_pool)
cluster_model.assembly.patches:
  REFERENCES: value
  apply_changes: def(bodies, guard, field, patches, overlay)
cluster_model.assembly.plain:
  text: def(value, *path)
  name_of: def(obj)
  namespace_of: def(obj)
  uid_of: def(obj)
  annotation: def(obj, key)
  is_paused: def(obj)
  is_deleting: def(obj)
  sources: def(*objects)
  invalid: def(subject, violations, reason='InvalidSpec')
cluster_model.assembly.pools:
  MAX_POOLS: value
  pools_of: def(objects, site)
  missing_system_pool: def(objects, cluster_name)
cluster_model.assembly.resources:
  Site:
    class: (spec, cluster_name, cluster, subnet)
    attributes: spec cluster_name cluster subnet location tags owned_tag
    methods:
      beside: def(kind, group, *names)
  subnet_of: def(spec, cluster)
  resource: def(ref, bodies)
  resources_of: def(site, ranges)
  dns_address: def(service_range)
cluster_model.bodies:
  with_properties: def(body, **properties)
  for_creation: def(resource)
  for_update: def(resource, live, changes)
  for_replacement: def(resource, live, changes)
  tags_after: def(live, changes)
cluster_model.calls:
  HEARTBEAT_TIMEOUT_SECONDS: value
  Signature:
    class: (name, takes, gives)
    attributes: name takes gives
  Access:
    class: (*, key, credential, location, preview=False, background=False)
    bases: cluster_model.wire.Wire
    attributes: key credential location preview background
  AzureCall:
    class: (*, access)
    bases: cluster_model.wire.Wire
    attributes: access
  NodeQuery:
    class: (*, pool, node_group, count, load_balancer=True)
    bases: cluster_model.wire.Wire
    attributes: pool node_group count load_balancer
  Observe:
    class: (*, access, refs, nodes=())
    bases: cluster_model.calls.AzureCall
    attributes: refs nodes
  Observation:
    class: (*, readings, nodes=...)
    bases: cluster_model.wire.Wire
    attributes: readings nodes
  Verb:
    members:
      PUT: put
      TAG: tag
      DELETE: delete
      START: start
      STOP: stop
      ABORT: abort
  Submit:
    class: (*, access, ref, verb, expect, body=None, cluster_owner=None)
    bases: cluster_model.calls.AzureCall
    attributes: ref verb expect body cluster_owner
  Submitted:
    class: (*, sent, readings=(), operation=None, repeated=False)
    bases: cluster_model.wire.Wire
    attributes: sent readings operation repeated
  Wait:
    class: (*, access, ref, operation=None)
    bases: cluster_model.calls.AzureCall
    attributes: ref operation
  Waited:
    class: (*, ended, readings=(), failure=None)
    bases: cluster_model.wire.Wire
    attributes: ended readings failure
  Survey:
    class: (*, access, subscription, versions=False, sizes=())
    bases: cluster_model.calls.AzureCall
    attributes: subscription versions sizes
  FindNodes:
    class: (*, access, query)
    bases: cluster_model.calls.AzureCall
    attributes: query
  WriteKubeconfigs:
    class: (*, access, cluster, cluster_name, entra=False, local_accounts=True, oidc_issuer_url='')
    bases: cluster_model.calls.AzureCall
    attributes: cluster cluster_name entra local_accounts oidc_issuer_url
  Kubeconfigs:
    class: (*, secrets, config_maps=(), renew_at=None)
    bases: cluster_model.wire.Wire
    attributes: secrets config_maps renew_at
  GrantSubnet:
    class: (*, access, subnet, principal_id, may_grant=False)
    bases: cluster_model.calls.AzureCall
    attributes: subnet principal_id may_grant
  SubnetAccess:
    class: (*, state, detail='')
    bases: cluster_model.wire.Wire
    attributes: state detail
  CheckNodes:
    class: (*, access, cluster, pool=None, last_try=False)
    bases: cluster_model.calls.AzureCall
    attributes: cluster pool last_try
  NodeHealth:
    class: (*, reachable, not_ready=())
    bases: cluster_model.wire.Wire
    attributes: reachable not_ready
  Drain:
    class: (*, access, pool, onto, must_reach=False)
    bases: cluster_model.calls.AzureCall
    attributes: pool onto must_reach
  Drained:
    class: (*, reachable)
    bases: cluster_model.wire.Wire
    attributes: reachable
  ListGroup:
    class: (*, access, group)
    bases: cluster_model.calls.AzureCall
    attributes: group
  GroupContents:
    class: (*, listings)
    bases: cluster_model.wire.Wire
    attributes: listings
  OBSERVE: value
  SUBMIT: value
  WAIT: value
  SURVEY: value
  FIND_NODES: value
  WRITE_KUBECONFIGS: value
  GRANT_SUBNET: value
  CHECK_NODES: value
  DRAIN: value
  LIST_GROUP: value
  Presence:
    class: (*, exists)
    bases: cluster_model.wire.Wire
    attributes: exists
  LoadedLedger:
    class: (*, exists, annotation=None)
    bases: cluster_model.calls.Presence
    attributes: annotation
  SaveLedger:
    class: (*, key, ledger)
    bases: cluster_model.wire.Wire
    attributes: key ledger
  Intent:
    class: (*, exists, going=False, orphan=False, paused=False)
    bases: cluster_model.calls.Presence
    attributes: going orphan paused
  LOAD_LEDGER: value
  SAVE_LEDGER: value
  READ_INTENT: value
  PUBLISH: value
cluster_model.conditions:
  READY: value
  RESOURCE_GROUP: value
  VNET: value
  SUBNETS: value
  MANAGED_CLUSTER: value
  PRIVATE_ENDPOINTS: value
  FLEET: value
  EXTENSIONS: value
  NETWORK_INFRASTRUCTURE: value
  AGENT_POOLS: value
  AVAILABLE: value
  RECONCILING: value
  STALLED: value
  PAUSED: value
  KUBECONFIG: value
  MAINTENANCE: value
  LOAD_BALANCER: value
  SUBNET_ACCESS: value
  IN_SYNC: value
  OF_EXTRAS: value
  CONTROL_PLANE_PARTS: value
cluster_model.crds:
  PROTECTION_LABEL: value
  admission_policies: def()
  definitions: def(core)
cluster_model.crds.__main__: program
cluster_model.crds.files:
  generated_files: def()
cluster_model.crds.protection:
  PROTECTION_LABEL: value
  admission_policies: def()
cluster_model.crds.reference:
  reference: def()
cluster_model.crds.resources:
  LABELS: value
  definitions: def(core)
cluster_model.crds.schema:
  VALIDATIONS: value
  schema_of: def(shape)
  validation: def(cel, message, field='')
cluster_model.crds.transitions:
  transition_rules: def(kind)
cluster_model.desired:
  ClusterKey:
    class: (*, namespace, name, uid)
    bases: cluster_model.wire.Wire
    attributes: namespace name uid
  Source:
    class: (*, uid, generation=0, resource_version=0)
    bases: cluster_model.wire.Wire
    attributes: uid generation resource_version
  Problem:
    class: (*, reason, message, awaited=False)
    bases: cluster_model.wire.Wire
    attributes: reason message awaited
  CredentialType:
    members:
      SECRET: secret
      CERTIFICATE: certificate
      WORKLOAD: workload
      MANAGED: managed
      WORKER: worker
  SecretRef:
    class: (*, namespace, name, version='')
    bases: cluster_model.wire.Wire
    attributes: namespace name version
  Credential:
    class: (*, type, namespace, name='', tenant_id='', client_id='', secret=None, cert_path=None, cloud='AzurePublicCloud')
    bases: cluster_model.wire.Wire
    attributes: type namespace name tenant_id client_id secret cert_path cloud
  Resource:
    class: (*, ref, body=..., defaults=..., initial=...)
    bases: cluster_model.wire.Wire
    attributes: ref body defaults initial
  Part:
    class: (*, sources=(), problems=(), version=None, paused=False, deleting=False)
    bases: cluster_model.wire.Wire
    attributes: sources problems version paused deleting digest
  ControlPlane:
    class: (*, sources=(), problems=(), version=None, paused=False, deleting=False, cluster_name, location='', credential=None, resources=(), going=False, preview=False, adopt_existing=False, orphan=False, correct_drift=True, drift_check_seconds=None, power=None, take_over_from='', retry='', abort='', rebuild='')
    bases: cluster_model.desired.Part
    attributes: cluster_name location credential resources going preview adopt_existing orphan correct_drift drift_check_seconds power take_over_from retry abort rebuild cluster
    methods:
      of_kind: def(kind)
  Pool:
    class: (*, sources=(), problems=(), version=None, paused=False, deleting=False, object_name, resource=None, rotate=False)
    bases: cluster_model.desired.Part
    attributes: object_name resource rotate
  Options:
    class: (*, resync_seconds=300, azure_speed=1, searchable=False)
    bases: cluster_model.wire.Wire
    attributes: resync_seconds azure_speed searchable
  Desired:
    class: (*, key, control_plane, pools=..., pools_as_of=0, options=...)
    bases: cluster_model.wire.Wire
    attributes: key control_plane pools pools_as_of options digest
cluster_model.diff:
  Change:
    class: (path, want, have, drift=False, immutable=False)
    attributes: path want have drift immutable field
  Comparison:
    class: (changes, applied, left=())
    attributes: changes applied left
  describe: def(value)
  compare: def(resource, entry, live, *, settled)
  owned_fields: def(resource, entry)
  outbound_source: def(path)
  leaves: def(body, path=())
  expand: def(body)
  collapse: def(body)
  lookup: def(body, path)
  put: def(body, path, value, _depth=0)
  key_in: def(body, name)
  key_at: def(body, name, parent)
cluster_model.facts:
  KUBECONFIG_LANE: value
  VERSIONS_LANE: value
  CAPACITY_LANE: value
  nodes_lane: def(pool_key)
  Operation:
    class: (*, ref, url, reason, doing, basis, attempt='', pool_uid=None)
    bases: cluster_model.wire.Wire
    attributes: ref url reason doing basis attempt pool_uid
  Answer:
    class: (*, basis, at, result)
    bases: cluster_model.wire.Wire
    attributes: basis at result
  Repeats:
    class: (*, attempt, count)
    bases: cluster_model.wire.Wire
    attributes: attempt count
  Running:
    class: (step, since, tick, first_sends=())
    attributes: step since tick first_sends
  Facts:
    class: (*, key, fresh_owner, desired=None, gone=False, ledger=None, saved=..., ledger_doubted=True, unsent=..., bodies=..., doubted=..., read_at=..., tick=0, touched=..., operations=..., answers=..., outputs_doubted=False, setbacks=..., repeats=..., system_pools_only=False, has_been_ready=False, since=..., noted=(), notices=..., published=...)
    attributes: key fresh_owner desired gone ledger saved ledger_doubted unsent bodies doubted read_at tick touched operations answers outputs_doubted setbacks repeats system_pools_only has_been_ready since noted notices published running comparisons
    methods:
      body: def(ref)
      pools_of: def(cluster)
      children: def(parent, kind)
      running_steps: def()
      being_written: def()
      last_answer: def(lane, signature)
cluster_model.failure:
  ERROR_TYPE: value
  Remedy:
    members:
      REREAD: reread
      RETRY: retry
      PATIENCE: patience
      PERSON: person
      SPEC: spec
  Failure:
    class: (*, remedy, code, message, advice='', request_id='', retry_after=0, refused=False)
    bases: cluster_model.wire.Wire
    attributes: remedy code message advice request_id retry_after refused
cluster_model.forecast:
  UNKNOWN: value
  Forecast:
    class: (desired)
    attributes: real
    methods:
      unread: def(refs)
      learn: def(readings)
      exists: def(ref)
      answer: def(call)
      region: def(real)
      contents: def(real)
cluster_model.headroom:
  Demand:
    class: (name, pool, nodes, new_pool=False, replaces=None)
    attributes: name pool nodes new_pool replaces
  Headroom:
    class: (location, region, cluster, subnets, pools=(), _taken=...)
    attributes: location region cluster subnets pools
    methods:
      admit: def(demand, *, keep=True)
      reserve: def(pool, nodes)
  surge: def(pool)
  quotas_of: def(pool, size)
cluster_model.ledger:
  FORMAT: value
  PENDING: value
  MAX_BYTES: value
  Entry:
    class: (*, ref, made=False, applied=..., count_yielded_at=None, ranges=(), declined=False)
    bases: cluster_model.wire.Wire
    attributes: ref made applied count_yielded_at ranges declined
  Ledger:
    class: (*, format=1, owner='', former_owners=(), entries=..., cluster_uid='', lost_to='', adopted_at_version='', route=(), vetted=(), kept=(), abort='', rebuild='', take_over='')
    bases: cluster_model.wire.Wire
    attributes: owner former_owners entries cluster_uid lost_to adopted_at_version route vetted kept abort rebuild take_over format
  UnreadableLedgerError:
    class: (*args)
    bases: builtins.ValueError
  encode: def(ledger)
  decode: def(annotation, key)
  owner_prefix: def(key)
cluster_model.live:
  Reading:
    class: (*, ref, body=None)
    bases: cluster_model.wire.Wire
    attributes: ref body
  prop: def(body, *path)
  tags: def(ref, body)
  owner: def(ref, body)
  state: def(body)
  is_busy: def(body)
  has_succeeded: def(body)
  has_failed: def(body)
  is_stopped: def(body)
  is_being_deleted: def(body)
  is_spot: def(pool)
  etag: def(body)
  fingerprint: def(body)
  pools_of: def(cluster)
  subnets_of: def(vnet)
cluster_model.names:
  OWNER_TAG: value
  REPLACES_TAG: value
  BUILT_FOR_TAG: value
  CAPZ_TAG_PREFIX: value
  LEDGER_ANNOTATION: value
  RETRY_ANNOTATION: value
  ABORT_ANNOTATION: value
  REBUILD_ANNOTATION: value
  DRIFT_CHECK_ANNOTATION: value
  TAKE_OVER_ANNOTATION: value
  LAST_APPLIED_ANNOTATION: value
  PAUSED_ANNOTATION: value
  REPLICAS_MANAGED_BY_ANNOTATION: value
  CLUSTER_NAME_LABEL: value
  MANAGED_BY_LABEL: value
  CLUSTER_FINALIZER: value
  MACHINE_POOL_FINALIZER: value
  CONTROL_PLANE_FINALIZER: value
  POOL_FINALIZER: value
  SECRET_FINALIZER: value
  capz_owned_tag: def(cluster_name)
  is_reserved_tag: def(key)
cluster_model.nested:
  dig: def(value, *path)
  merged: def(*layers)
  merge_patch: def(target, patch)
cluster_model.objects:
  ClusterObjects:
    class: (control_plane, cluster=None, managed_cluster=None, machine_pools=(), pools=(), identity=None, secret=None, namespace_labels=...)
    attributes: control_plane cluster managed_cluster machine_pools pools identity secret namespace_labels
  OperatorPolicy:
    class: (trusted_namespaces=..., default_identity=False, default_subscription='')
    attributes: trusted_namespaces default_identity default_subscription
    methods:
      trusts: def(namespace)
cluster_model.ordering:
  merge: def(held, incoming)
cluster_model.paths:
  Path: value
  Paths:
    class: (*patterns, under='')
    methods:
      __contains__: def(path)
      covers: def(path)
  parse: def(dotted)
  to_id: def(path)
  from_id: def(field)
  show: def(path)
cluster_model.planning:
  plan: def(facts, now)
cluster_model.planning.abort:
  abort_if_asked: def(d, cluster)
cluster_model.planning.bookkeeping:
  load: def(d)
  save: def(d)
  save_now: def(d)
cluster_model.planning.control_plane:
  STOPPED: value
  declared: def(d, cluster)
  claim: def(d, cluster, body)
  converge: def(d, cluster, body, sequencer)
  while_stopped: def(d, cluster, body)
  stopped: def(d, ref, *, has_edits)
  stop_if_declared: def(d, cluster, body, *, others_busy)
cluster_model.planning.counts:
  yield_count: def(d, uid, resource, body)
cluster_model.planning.creation:
  create: def(d, cluster)
  is_system: def(resource)
  system_first: def(pool)
cluster_model.planning.draft:
  PAUSED: value
  stand_in_for: def(pool)
  Draft:
    class: (facts, desired, now)
    attributes: drift_check_seconds access background_access edition pool_objects facts desired spec now plan pools_are_held
    methods:
      body: def(ref)
      is_fresh: def(ref)
      must_reread: def(ref)
      compare: def(resource, body, *, settled)
      is_changing: def(ref)
      azure_time: def(seconds)
      entry: def(ref)
      recorded: def(kind)
      record: def(ref, **fields)
      forget: def(ref)
      record_for_cluster: def(**fields)
      note: def(reason, message, *, warning=False, pool_uid=None)
      wake: def(when)
      take: def(step, doing, *, even_if_paused=False)
      ask: def(signature, call, summary, doing, *, lane, basis, max_age=None, about=None)
      ask_again: def(signature, call, summary, *, lane, after, about=None)
      follow: def(ref)
      write: def(ref, action, verb, body=None, *, changes=(), also_claims=(), detail='')
      delete: def(ref)
cluster_model.planning.extras:
  converge: def(d, cluster)
  remove: def(d, ref, cluster)
cluster_model.planning.foundation:
  refs: def(d)
  subnet: def(d)
  network_to_be: def(d)
  subnets: def(d)
  lay: def(d)
  maintain: def(d)
cluster_model.planning.foundation_removal:
  vet_group_of: def(d, cluster)
  remove: def(d)
  delete: def(d, ref)
cluster_model.planning.health:
  unready: def(d, ref, summary, waiting, lane, basis)
cluster_model.planning.offers:
  Market:
    class: (d, cluster, body, subnets)
    attributes: versions headroom
    methods:
      route: def(who, have, want, also=None)
      admit: def(demand, *, keep=True)
cluster_model.planning.outputs:
  kubeconfigs: def(d, cluster, body)
  node_query: def(d, pool)
  nodes: def(d, pool)
  subnet_access: def(d, cluster)
cluster_model.planning.ownership:
  Standing:
    members:
      OURS: 1
      CLAIMABLE: 2
      ANOTHERS: 3
      FOREIGN: 4
  cluster_owner: def(ledger, ref, body)
  owns_cluster: def(ledger, ref, body)
  of_cluster: def(d, ref, body)
  remember_owner: def(d, ref, body)
  spend_take_over: def(d, ref, standing)
  known: def(d, kind)
  refusal: def(d, ref, body, standing)
  is_ours: def(d, ref)
  is_unsent: def(d, ref)
  is_unadopted: def(d, pool)
  stamped: def(d, resource)
  insist: def(change)
  unique_id: def(cluster)
cluster_model.planning.pool_removal:
  RELEASED: value
  SystemPools:
    class: (d, cluster)
    methods:
      let_go: def(ref, to)
  release_those_that_need_no_call: def(d)
  remove: def(d, uid, ref, system_pools)
  orphan: def(d, uid, *, tell=True)
cluster_model.planning.pool_versions:
  PoolVersions:
    class: (d, control_plane, market)
    methods:
      for_upgrade: def(pool, name, have)
      for_creation: def(pool, name)
      for_replacement: def(pool, name, have)
cluster_model.planning.pools:
  in_order: def(d)
  report_undeclared: def(d, cluster)
  without_a_cluster: def(d, pool)
  while_cluster_is_busy: def(d, cluster)
  while_stopped: def(d)
  PoolPlanner:
    class: (d, cluster, sequencer, market)
    methods:
      plan: def()
  waiting_for_cluster: def(pool, cluster)
cluster_model.planning.reading:
  MAIN_LANE: value
  read: def(d, refs, lane='read')
  check: def(d, refs, every, lane='read', nodes=())
cluster_model.planning.resources:
  converge: def(d, resource)
  claim: def(d, resource)
  create: def(d, resource, body=None, carries=())
  missing: def(d, ref)
  differences: def(d, resource, body)
  verdict_without_write: def(d, ref, changes)
  conflict: def(ref, changes)
  update: def(d, resource, changes, *, action=..., detail='', properties=None)
cluster_model.planning.rotation:
  stand_in_of: def(known, pool)
  Rotation:
    class: (d, pool, ref, versions, market)
    attributes: stand_in
    methods:
      differences: def(resource)
      is_called_for: def(changes)
      serving: def(changes, to_fit)
      advance: def(resource, changes, to_fit)
cluster_model.planning.runbook:
  plan: def(facts, now)
cluster_model.planning.teardown:
  tear_down: def(d)
cluster_model.planning.upgrades:
  CHANNEL: value
  running: def(body)
  has_channel: def(cluster)
  target_of: def(d, pool)
  too_new: def(name, pool, control_plane)
  too_old: def(name, pool, control_plane)
  Hop:
    class: (to, with_pools)
    attributes: to with_pools
  Delay:
    class: (verdict, holds_edits=False)
    attributes: verdict holds_edits
  Sequencer:
    class: (d, cluster, market)
    attributes: route is_being_planned destination current target together
    methods:
      next_hop: def()
      goes_before: def(pool)
  progress: def(d, cluster)
cluster_model.preflight:
  Network: value
  check_network: def(cluster, vnet, subnet)
  check_names: def(ref, cluster, subnet)
  prefixes: def(subnet)
  pods_use_the_subnet: def(cluster)
cluster_model.progress:
  desire: def(facts, incoming)
  lose_outputs: def(facts)
  doubt: def(facts)
  adopt: def(facts, plan, now)
  begin: def(facts, step, now)
  end: def(facts, step, outcome, now)
cluster_model.readings:
  store: def(facts, readings, began=None)
cluster_model.refs:
  Kind:
    members:
      GROUP: resource group
      VNET: virtual network
      SUBNET: subnet
      CLUSTER: managed cluster
      POOL: pool
      PRIVATE_ENDPOINT: private endpoint
      FLEET_MEMBER: fleet member
      EXTENSION: extension
      MAINTENANCE: maintenance window
  Ref:
    class: (*, kind, subscription, group, names=())
    bases: cluster_model.wire.Wire
    attributes: kind subscription group names name id key parent
    methods:
      child: def(kind, name)
cluster_model.region:
  VmSize:
    class: (*, offered=True, family='', vcpus=0, zones=())
    bases: cluster_model.wire.Wire
    attributes: offered family vcpus zones
  Quota:
    class: (*, used, limit)
    bases: cluster_model.wire.Wire
    attributes: used limit
  Region:
    class: (*, versions=None, sizes=None, quotas=...)
    bases: cluster_model.wire.Wire
    attributes: versions sizes quotas
cluster_model.remedies:
  MESSAGE_LIMIT: value
  classify: def(status, body, request_id='', retry_after=0)
  classify_operation: def(status, error, request_id='')
  failure_shown_by: def(body)
  classify_entra: def(status, body, retry_after=0)
  means_absent: def(status, body)
  tidy: def(text, limit=1000)
cluster_model.report:
  Condition:
    class: (*, type, status, reason, message='', severity='')
    bases: cluster_model.wire.Wire
    attributes: type status reason message severity
  Notice:
    class: (*, id, time, reason, message, warning=False, pool_uid=None)
    bases: cluster_model.wire.Wire
    attributes: id time reason message warning pool_uid
  Activity:
    class: (*, summary, since)
    bases: cluster_model.wire.Wire
    attributes: summary since
  Drift:
    class: (*, resource, field, declared, actual)
    bases: cluster_model.wire.Wire
    attributes: resource field declared actual
  Upgrade:
    class: (*, route, position)
    bases: cluster_model.wire.Wire
    attributes: route position
  Nodes:
    class: (*, scale_sets=..., in_load_balancer=None)
    bases: cluster_model.wire.Wire
    attributes: scale_sets in_load_balancer count
    methods:
      provider_ids: def()
  PartReport:
    class: (*, digest, conditions=(), resource_id='', provisioned=False, version='', activities=(), released=False)
    bases: cluster_model.wire.Wire
    attributes: digest conditions resource_id provisioned version activities released
  ControlPlaneReport:
    class: (*, digest, conditions=(), resource_id='', provisioned=False, version='', activities=(), released=False, phase='Pending', host='', auto_upgrade_version='', oidc_issuer_url='', upgrade=None, drift=(), secrets=(), config_maps=())
    bases: cluster_model.report.PartReport
    attributes: phase host auto_upgrade_version oidc_issuer_url upgrade drift secrets config_maps
  PoolReport:
    class: (*, digest, conditions=(), resource_id='', provisioned=False, version='', activities=(), released=False, object_name, nodes=None, follow_count=None)
    bases: cluster_model.report.PartReport
    attributes: object_name nodes follow_count
  Report:
    class: (*, key, control_plane=None, pools=..., notices=())
    bases: cluster_model.wire.Wire
    attributes: key control_plane pools notices
cluster_model.setbacks:
  Setback:
    class: (*, failure, basis, count, retry_at)
    bases: cluster_model.wire.Wire
    attributes: failure basis count retry_at is_stalled
    methods:
      after: static def(previous, failure, basis, now, speed)
      verdict: def(summary)
cluster_model.status:
  unpublished: def(facts, plan)
  mark_published: def(facts, report)
  phase: def(facts, plan)
  awaited: def(plan)
cluster_model.steps:
  Action:
    members:
      CREATE: '...'
      CLAIM: '...'
      UPDATE: '...'
      SCALE: '...'
      UPGRADE: '...'
      RECOVER: '...'
      START: '...'
      STOP: '...'
      DELETE: '...'
    attributes: order reason
  Step:
    class: (lane, signature, call, summary, basis='', pool_uid=None, action=None, doing='', changes=(), claims=())
    attributes: lane signature call summary basis pool_uid action doing changes claims is_wait is_write
  Note:
    class: (reason, message, warning=False, pool_uid=None)
    attributes: reason message warning pool_uid
  Plan:
    class: (ledger, steps=..., wake_at=None, overall=None, parts=..., pools=..., since=..., released=False, released_pools=..., followed_counts=..., subnet_access=None, upgrade=None, drift=..., notes=..., converged=..., claimed=...)
    attributes: ledger steps wake_at overall parts pools since released released_pools followed_counts subnet_access upgrade drift notes converged claimed
  attempt: def(changes)
  subject: def(owner, verdict)
cluster_model.traits:
  POWER: value
  COUNT: value
  AUTOSCALING: value
  MODE: value
  START_DATE: value
  MEMBER_LISTS: value
  COLLECTIONS: value
  EXACT_KEYS: value
  EXACT_VALUES: value
  MAY_HOLD_IDS: value
  IMPLIED: value
  IGNORED_WHEN_ABSENT: value
  BRING_THEIR_DEFAULTS: value
  SATISFIED: value
  CHOSEN_BY_AZURE: value
  FOLLOWERS: value
  RESETS: value
  OUTBOUND_SOURCES: value
  DEFAULT_OUTBOUND: value
  IMMUTABLE: value
  REMOVABLE: value
  ECHOED: value
  NEVER_ECHOED: value
  PLATFORM_PREFIX: value
cluster_model.verdicts:
  State:
    members:
      DONE: 0
      BUSY: 1
      AWAITED: 2
      HELD: 3
      STALLED: 4
  Verdict:
    class: (state, reason, message='')
    attributes: state reason message is_done
  done: def(reason='Succeeded', message='')
  busy: def(reason, message)
  stalled: def(reason, message)
  of_problems: def(problems)
  worst: def(verdicts, otherwise=None)
cluster_model.versions:
  MAX_SKEW: value
  Offers: value
  Version:
    class: (major, minor, patch=None)
    attributes: major minor patch line order
    methods:
      parse: static def(text)
      reaches: def(target)
  NotOfferedError:
    class: (version, offers)
    bases: builtins.Exception
  resolve: def(version, offers)
  route: def(current, target, offers)
  passed: def(route, current)
cluster_model.wire:
  Json: value
  Wire:
    class: ()
  digest: def(value, length=16)
k8s_bridge: {}
k8s_bridge.census:
  COUNT_SECONDS: value
  LIST_SECONDS: value
  ATTRIBUTES_SECONDS: value
  log: value
  Census:
    class: (world)
    methods:
      run: async def()
      take: async def()
k8s_bridge.conditions:
  MAX_MESSAGE: value
  Reason:
    members:
      QUEUED: Queued
      WAITING_FOR_WORKFLOW: WaitingForWorkflow
      WAITING_FOR_WORKER: WaitingForWorker
      TEMPORAL_UNREACHABLE: TemporalUnreachable
      FINALIZER_REFUSED: FinalizerRefused
      WRITE_REFUSED: WriteRefused
      PAUSED_BEFORE_START: PausedBeforeStart
      NO_CONTROL_PLANE: NoControlPlane
      NOT_REFERENCED: NotReferenced
      DANGLING_REFERENCE: DanglingReference
      UNSUPPORTED: Unsupported
      WAITING_FOR_CONTROL_PLANE: WaitingForControlPlane
      WAITING_FOR_POOL: WaitingForPool
      DELETING: Deleting
  IN_PLACE_OF_A_REPORT: value
  GRACE: value
  'true': def(type, reason='', message='')
  'false': def(type, reason, message='')
  ready: def()
  waiting: def(reason, message)
  stalled: def(reason, message)
  stalled_if_overdue: def(obj, state, now)
  seconds_to_stalls: def(objects, now)
  stored: def(obj)
  is_true: def(obj, type)
  say_nothing_yet: def(obj)
  read: def(obj, type)
  render: def(obj, conditions, generation, now)
  cut: def(text, size)
  timestamp: def(time)
k8s_bridge.conversation:
  HURRY: value
  PATIENCE: value
  REMINDER: value
  Conversation:
    class: (key, sent=None, unrecorded=False, reminded=False, missed=False, hurried=False, released=False, lost_outputs=..., unanswered_since=...)
    attributes: key sent unrecorded reminded missed hurried released lost_outputs unanswered_since
    methods:
      resume: static def(key, family)
      observe: def(family, now)
      should_send: def(digest, family, now)
      should_hurry: def(family, now)
      note_sent: def(digest)
      silences: def(family, obstacle, now)
      next_look: def(now)
k8s_bridge.core:
  PROVIDER_LABEL: value
  PART_OF_LABEL: value
  log: value
  is_ours: def(crd)
  Core:
    class: (standalone, version)
    attributes: standalone version
    methods:
      of: static def(crd)
  detect: async def(kube)
k8s_bridge.dispatch:
  CALL_SECONDS: value
  log: value
  TemporalError:
    class: (message, status=None)
    bases: k8s_bridge.work_queue.TransientError
    attributes: status
  Dispatcher:
    class: (settings)
    attributes: client options connected
    methods:
      connect: async def()
      desire: async def(desired)
      recheck: async def(key, news)
      prioritise: async def(key, first)
      offer_to_any_worker: async def(key)
      count_running: async def()
      list_running: async def()
      is_running: async def(key)
      healthy: async def()
      check_search_attributes: async def()
  priority_request: def(namespace, workflow, *, first)
k8s_bridge.edits:
  Patch:
    class: (target, body)
    attributes: target body
  Delete:
    class: (target)
    attributes: target
  Edit: value
  patch: def(target, *wishes)
  set_status: def(target, fields)
  finalizers: def(target, add=(), drop=())
  labels: def(values)
  annotations: def(values)
  combined: def(patches)
k8s_bridge.family:
  Family:
    class: (cluster_name='', cluster=None, control_plane=None, managed_cluster=None, machine_pools=(), pools=(), desired=None, owner_uids=...)
    attributes: cluster_name cluster control_plane managed_cluster machine_pools pools desired owner_uids members linked served protected reported settled
    methods:
      part: def(obj)
      digest: def(obj)
      answered: def(obj)
      paused: def(obj)
      machine_pool_of: def(pool)
      pool_of: def(machine_pool)
  gather: def(store, key, policy)
k8s_bridge.family_pass:
  FamilyPass:
    class: (world, key)
    methods:
      run: async def()
k8s_bridge.gateway:
  REQUEST_SECONDS: value
  log: value
  StaleError:
    class: (*args)
    bases: k8s_bridge.work_queue.TransientError
  Gateway:
    class: (kube, store, resources)
    methods:
      read: async def(key)
      read_control_plane: async def(key)
      read_all: async def(kind, scopes)
      annotate: async def(key, name, value)
      record: async def(event)
      attempt: async def(edits)
      settle: async def(decide)
k8s_bridge.holder:
  hold_for: async def(world, control_plane)
  reconcile_identity: async def(world, key)
  reconcile_secret: async def(world, key)
k8s_bridge.holds:
  CONTROL_PLANE_FINALIZERS: value
  hold_name: def(control_plane)
  is_held: def(control_plane)
  credentials_of: def(store, control_plane, policy)
  lacks_hold: def(store, control_plane, policy)
  identity_edits: def(store, identity, control_planes, active, policy)
  secret_edits: def(secret, candidates, policy)
k8s_bridge.informer:
  FIRST_PAUSE_SECONDS: value
  LONGEST_PAUSE_SECONDS: value
  log: value
  Informer:
    class: (kube, store, resource, namespace=None, label_selector=None)
    attributes: synced trouble
    methods:
      run: async def()
k8s_bridge.intake:
  LONGEST_TURN_SECONDS: value
  UNTOLD_SECONDS: value
  has_started: def(control_plane)
  is_new: def(control_plane)
  Intake:
    class: (at_once, call, longest_turn=5.0)
    methods:
      admits: def(key)
      waited: def(key)
      finish: def(key)
k8s_bridge.kinds:
  CLUSTER: value
  MACHINE_POOL: value
  CONTROL_PLANE: value
  MANAGED_CLUSTER: value
  POOL: value
  IDENTITY: value
  SECRET: value
  CONFIG_MAP: value
  NAMESPACE: value
  METADATA_ONLY: value
  Key:
    class: (kind, namespace, name)
    bases: builtins.tuple
    attributes: kind namespace name
  resource: def(kind, version=None)
  resources: def(core_version)
  key_of: def(obj)
  cluster_key: def(control_plane)
  name_of: def(obj)
  namespace_of: def(obj)
  uid_of: def(obj)
  version_of: def(obj)
  generation_of: def(obj)
  finalizers_of: def(obj)
  labels_of: def(obj)
  annotations_of: def(obj)
  status_of: def(obj)
  cluster_label: def(obj)
  is_deleting: def(obj)
  title: def(obj)
k8s_bridge.kube_activities:
  HEARTBEAT_SECONDS: value
  log: value
  KubeActivities:
    class: (world)
    attributes: all
    methods:
      load_ledger: async def(key)
      save_ledger: async def(call)
      read_intent: async def(key)
      publish: async def(report)
k8s_bridge.main:
  RECONCILERS: value
  ACTIVITY_SLOTS: value
  CORE_CHECK_SECONDS: value
  log: value
  run: def()
  serve: async def(settings, service)
k8s_bridge.marks:
  BLOCK_MOVE_ANNOTATION: value
  MANAGER: value
  needed: def(family)
  lacks_finalizer: def(family)
  cluster_name_label: def(family)
k8s_bridge.metrics:
  PHASES: value
  SIGNALS: value
  FleetCollector:
    class: (store, is_ours)
    methods:
      collect: def()
k8s_bridge.provider_status:
  Silence:
    class: (reason, message)
    attributes: reason message
  endpoint_of: def(obj)
  copy_endpoint: def(family, target)
  needed: def(family, silences, now)
  queued: def(control_plane, now)
  managed_cluster_status: def(family, now)
  hides_report: def(family)
k8s_bridge.rbac:
  CLUSTER_RULES: value
  NAMESPACED_RULES: value
  RULES: value
k8s_bridge.reconciler:
  Reconciler:
    class: (world)
    methods:
      catch_up: def()
      on_change: def(old, new)
      reconcile: async def(key)
k8s_bridge.relations:
  control_plane_key: def(cluster)
  managed_cluster_key: def(cluster)
  pool_key: def(machine_pool)
  identity_key: def(control_plane)
  secret_key: def(identity)
  output_keys: def(control_plane)
  lost_outputs: def(store, key)
  named_cluster: def(obj)
  core_owners: def(obj)
  mentions: def(obj)
  claimant: def(referrers, label='')
  cluster_of: def(store, obj)
  is_paused: def(obj, cluster)
  pool_home: def(store, pool)
  control_plane_for: def(store, cluster)
  touched: def(store, old, new)
k8s_bridge.reports:
  API_SERVER_PORT: value
  outputs: def(family, report)
  without_outputs: def(family, report, refusal)
  without_releases: def(family, report, refusal)
  statuses: def(family, report, now)
  pool_releases: def(family, report)
  control_plane_release: def(family)
  events: def(family, report)
k8s_bridge.settings:
  BridgeSettings:
    class: (*, task_queue='aksflow', log_level='info', log_format='json', health_address='127.0.0.1:8081', azure_speed=1, trusted_namespaces=(), encryption_keys_dir=None, resync_seconds=300, default_identity=False, watch_namespaces=(), watch_filter='', starting_clusters=4, default_subscription='')
    bases: plumbing.settings.ServiceSettings
    attributes: resync_seconds default_identity watch_namespaces watch_filter starting_clusters default_subscription policy scopes
k8s_bridge.standalone: {}
k8s_bridge.standalone.lifecycle:
  ties: def(family)
  cascade: def(family)
  awaited_by: def(family, owner)
k8s_bridge.standalone.status:
  needed: def(family, now)
k8s_bridge.store:
  Listener: value
  Store:
    class: (mentions)
    attributes: on_change
    methods:
      get: def(key)
      all: def(kind)
      mentioning: def(target, kind=None)
      position: def(kind, namespace)
      replace: def(kind, scope, items, version)
      witness: def(kind, scope, event, item)
      offer: def(kind, item)
      bury: def(obj)
  slim: def(item, kind)
k8s_bridge.work_queue:
  DEBOUNCE_SECONDS: value
  FIRST_RETRY_SECONDS: value
  LONGEST_RETRY_SECONDS: value
  LONGEST_REFUSED_SECONDS: value
  log: value
  Urgency:
    members:
      EDIT: 0
      NEWS: 1
      CATCH_UP: 2
  TransientError:
    class: (*args)
    bases: builtins.Exception
  Locks:
    class: ()
    methods:
      __getitem__: def(key)
  WorkQueue:
    class: (expected=())
    methods:
      add: def(key, urgency=..., delay=0.03)
      run: async def(handle, workers)
k8s_bridge.world:
  WATCH_FILTER_LABEL: value
  World:
    class: (settings, store, gateway, dispatcher, queue, standalone, locks=..., conversations=...)
    attributes: settings store gateway dispatcher queue standalone locks conversations
    methods:
      family: def(key)
      is_ours: def(obj)
plumbing: {}
plumbing.codec:
  CURRENT: value
  log: value
  EncryptionKeyError:
    class: (*args)
    bases: plumbing.errors.UserError
  EncryptionCodec:
    class: (folder, *, reread_seconds=10)
    methods:
      encode: async def(payloads)
      decode: async def(payloads)
plumbing.converter:
  PACK_ABOVE: value
  PackingConverter:
    class: (to_json_options=None, *, max_cached_type_adapters=1024)
    methods:
      to_payloads: def(values)
      from_payloads: def(payloads, type_hints=None)
  DATA_CONVERTER: value
  unpack: def(payload)
plumbing.errors:
  UserError:
    class: (*args)
    bases: builtins.Exception
plumbing.heap:
  loading: def()
  shrink_tls_buffers: def()
  keep_tidy: async def()
plumbing.kube:
  CONFIG_MAPS: value
  CRDS: value
  EVENTS: value
  FIELD_MANAGER: value
  NAMESPACES: value
  SECRETS: value
  Kube:
    class: (session, access)
    attributes: server
    methods:
      get: async def(resource, namespace, name, *, metadata_only=False)
      list: async def(resource, namespace=None, *, metadata_only=False, label_selector=None, field_selector=None, cached=False)
      watch: async def(resource, namespace, resource_version, *, metadata_only=False, label_selector=None, field_selector=None)
      create: async def(resource, namespace, body)
      replace: async def(resource, namespace, name, body)
      merge_patch: async def(resource, namespace, name, patch, *, subresource=None, metadata_only=False)
      apply: async def(resource, namespace, name, body)
      delete: async def(resource, namespace, name, *, uid=None)
      request: async def(method, path, *, body=None, query=None, accept='application/json', content_type='application/json')
  KubeError:
    class: (status, reason, message)
    bases: builtins.Exception
    attributes: status reason message
  KubeUnreachableError:
    class: (*args)
    bases: builtins.Exception
  Object: value
  Resource:
    class: (group, version, plural, kind, namespaced=True)
    attributes: group version plural kind namespaced api_version
    methods:
      path: def(namespace, name=None, subresource=None)
  connect: async def(kubeconfig=None, context=None)
plumbing.kube.access:
  Access:
    class: (configuration, reload)
    attributes: server may_use_proxy transport
    methods:
      discover: static async def(kubeconfig, context)
      headers: async def()
      expire: def()
plumbing.kube.client:
  FIELD_MANAGER: value
  PAGE_SIZE: value
  WATCH_SECONDS: value
  Kube:
    class: (session, access)
    attributes: server
    methods:
      get: async def(resource, namespace, name, *, metadata_only=False)
      list: async def(resource, namespace=None, *, metadata_only=False, label_selector=None, field_selector=None, cached=False)
      watch: async def(resource, namespace, resource_version, *, metadata_only=False, label_selector=None, field_selector=None)
      create: async def(resource, namespace, body)
      replace: async def(resource, namespace, name, body)
      merge_patch: async def(resource, namespace, name, patch, *, subresource=None, metadata_only=False)
      apply: async def(resource, namespace, name, body)
      delete: async def(resource, namespace, name, *, uid=None)
      request: async def(method, path, *, body=None, query=None, accept='application/json', content_type='application/json')
  connect: async def(kubeconfig=None, context=None)
plumbing.kube.errors:
  KubeError:
    class: (status, reason, message)
    bases: builtins.Exception
    attributes: status reason message
  KubeUnreachableError:
    class: (*args)
    bases: builtins.Exception
  means_absent: def(error)
  from_reply: def(status, text)
  from_status: def(body, fallback)
plumbing.kube.resources:
  Object: value
  Resource:
    class: (group, version, plural, kind, namespaced=True)
    attributes: group version plural kind namespaced api_version
    methods:
      path: def(namespace, name=None, subresource=None)
  SECRETS: value
  CONFIG_MAPS: value
  NAMESPACES: value
  EVENTS: value
  CRDS: value
plumbing.logs:
  configure: def(level='info', log_format='json')
plumbing.service:
  Check: value
  CHECK_SECONDS: value
  STOP_SECONDS: value
  CHECK_OK: value
  log: value
  Service:
    class: ()
    attributes: stopping
    methods:
      add_check: def(name, check, liveness=False)
      healthz: async def(_)
      readyz: async def(_)
  run_service: def(settings, main)
plumbing.settings:
  PREFIX: value
  CommaList: value
  LogLevel: value
  LogFormat: value
  EmptyIsNone: value
  ServiceSettings:
    class: (*, task_queue='aksflow', log_level='info', log_format='json', health_address='127.0.0.1:8081', azure_speed=1, trusted_namespaces=(), encryption_keys_dir=None)
    attributes: task_queue log_level log_format health_address azure_speed trusted_namespaces encryption_keys_dir
    methods:
      trusts: def(namespace)
  split_address: def(address)
  load: def(settings_class)
plumbing.temporal:
  DEFAULT_ADDRESS: value
  NO_ANSWER: value
  log: value
  build_id: def()
  data_converter: def(settings)
  handed_back: def(error_type, detail)
  connect: async def(settings, *, patience=60)
  ensure_search_attributes: async def(client, names)
worker: {}
worker.main:
  PURE_PACKAGES: value
  log: value
  run: def()
  serve: async def(settings, service)
  workflow_runner: def()
  build_worker: def(client, settings, azure, cluster)
worker.rbac:
  RULES: value
worker.settings:
  WorkerSettings:
    class: (*, task_queue='aksflow', log_level='info', log_format='json', health_address='127.0.0.1:8081', azure_speed=1, trusted_namespaces=(), encryption_keys_dir=None, arm_endpoint='', authority_host='', azure_ca_file=None, credential_dirs=(), worker_credential='environment', tenant_id='', client_id='', client_secret=..., client_certificate_path=None, federated_token_file='', cached_workflows=2000, activity_slots=5000)
    bases: activities.settings.AzureSettings
    attributes: cached_workflows activity_slots
workflows: {}
workflows.activity_calls:
  attempt: async def(signature, call, summary, lane)
workflows.alarm:
  Alarm:
    class: ()
    attributes: has_rung
    methods:
      set: def(at, summary)
workflows.cluster:
  ClusterWorkflow:
    class: (start)
    methods:
      desire: def(desired)
      recheck: def(news)
      run: async def(start)
workflows.display:
  show: def(facts, plan)
workflows.interface:
  WORKFLOW_TYPE: value
  DESIRE_SIGNAL: value
  RECHECK_SIGNAL: value
  NAMESPACE: value
  CLUSTER: value
  PHASE: value
  SEARCH_ATTRIBUTES: value
  Start:
    class: (*, key, carried=None)
    bases: cluster_model.wire.Wire
    attributes: key carried
  Recheck:
    class: (*, object_gone=False, outputs_lost=False)
    bases: cluster_model.wire.Wire
    attributes: object_gone outputs_lost
  workflow_id: def(key)
  cluster_key: def(workflow_id)
  bridge_queue: def(task_queue)
workflows.memory:
  Memory:
    class: (held)
    attributes: facts
    methods:
      pack: def()
workflows.publisher:
  Publisher:
    class: (memory)
    attributes: alarm task
    methods:
      offer: def(plan, now)
      learn: def()
