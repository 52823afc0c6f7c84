# Frozen by `python -m tests.compat.freeze`. Never edit.
infrastructure.cluster.x-k8s.io/v1beta1 AzureClusterIdentity:
  (resource): {scope: Namespaced, names: [azureclusteridentities, cluster-api], subresources: [status]}
  apiVersion: {type: string}
  kind: {type: string}
  metadata: {type: object}
  metadata.name: {type: string}
  spec: {type: object, required: true}
  spec.type: {type: string, required: true, choices: [ServicePrincipal, UserAssignedMSI, ManualServicePrincipal, ServicePrincipalCertificate, WorkloadIdentity, UserAssignedIdentityCredential]}
  spec.tenantID: {type: string, required: true}
  spec.clientID: {type: string, required: true}
  spec.clientSecret: {type: object}
  spec.clientSecret.name: {type: string}
  spec.clientSecret.namespace: {type: string}
  spec.certPath: {type: string}
  spec.allowedNamespaces: {type: object}
  spec.allowedNamespaces.list: {type: array}
  'spec.allowedNamespaces.list.[]': {type: string}
  spec.allowedNamespaces.selector: {type: object}
  spec.allowedNamespaces.selector.matchLabels: {type: object}
  spec.allowedNamespaces.selector.matchLabels.*: {type: string}
  spec.allowedNamespaces.selector.matchExpressions: {type: array}
  'spec.allowedNamespaces.selector.matchExpressions.[]': {type: object}
  'spec.allowedNamespaces.selector.matchExpressions.[].key': {type: string, required: true}
  'spec.allowedNamespaces.selector.matchExpressions.[].operator': {type: string, required: true}
  'spec.allowedNamespaces.selector.matchExpressions.[].values': {type: array}
  'spec.allowedNamespaces.selector.matchExpressions.[].values.[]': {type: string}
  spec.resourceID: {type: string}
  spec.userAssignedIdentityCredentialsPath: {type: string}
  spec.userAssignedIdentityCredentialsCloudType: {type: string}
  status: {type: object}
  status.observedGeneration: {type: integer}
  status.conditions: {type: array}
  'status.conditions.[]': {type: object}
  'status.conditions.[].type': {type: string, required: true}
  'status.conditions.[].status': {type: string, required: true}
  'status.conditions.[].reason': {type: string}
  'status.conditions.[].message': {type: string}
  'status.conditions.[].severity': {type: string}
  'status.conditions.[].lastTransitionTime': {type: string}
  'status.conditions.[].observedGeneration': {type: integer}
infrastructure.cluster.x-k8s.io/v1beta1 AzureManagedCluster:
  (resource): {scope: Namespaced, names: [azuremanagedclusters, amc, cluster-api], subresources: [status]}
  apiVersion: {type: string}
  kind: {type: string}
  metadata: {type: object}
  metadata.name: {type: string}
  spec: {type: object}
  spec.controlPlaneEndpoint: {type: object}
  spec.controlPlaneEndpoint.host: {type: string}
  spec.controlPlaneEndpoint.port: {type: integer}
  status: {type: object, default: {observedGeneration: -1}}
  status.observedGeneration: {type: integer}
  status.conditions: {type: array}
  'status.conditions.[]': {type: object}
  'status.conditions.[].type': {type: string, required: true}
  'status.conditions.[].status': {type: string, required: true}
  'status.conditions.[].reason': {type: string}
  'status.conditions.[].message': {type: string}
  'status.conditions.[].severity': {type: string}
  'status.conditions.[].lastTransitionTime': {type: string}
  'status.conditions.[].observedGeneration': {type: integer}
  status.ready: {type: boolean}
  status.initialization: {type: object}
  status.initialization.provisioned: {type: boolean}
  status.initialization.controlPlaneInitialized: {type: boolean}
  status.initialization.infrastructureProvisioned: {type: boolean}
  status.initialization.bootstrapDataSecretCreated: {type: boolean}
infrastructure.cluster.x-k8s.io/v1beta1 AzureManagedControlPlane:
  (resource): {scope: Namespaced, names: [azuremanagedcontrolplanes, amcp, cluster-api], subresources: [status]}
  apiVersion: {type: string}
  kind: {type: string}
  metadata: {type: object}
  metadata.name: {type: string}
  spec: {type: object, required: true}
  spec.version: {type: string, required: true}
  spec.location: {type: string, required: true}
  spec.subscriptionID: {type: string}
  spec.resourceGroupName: {type: string}
  spec.nodeResourceGroupName: {type: string}
  spec.azureEnvironment: {type: string}
  spec.identityRef: {type: object}
  spec.identityRef.apiVersion: {type: string}
  spec.identityRef.kind: {type: string}
  spec.identityRef.name: {type: string}
  spec.identityRef.namespace: {type: string}
  spec.identityRef.uid: {type: string}
  spec.identityRef.resourceVersion: {type: string}
  spec.identityRef.fieldPath: {type: string}
  spec.additionalTags: {type: object}
  spec.additionalTags.*: {type: string}
  spec.sshPublicKey: {type: string}
  spec.dnsPrefix: {type: string}
  spec.controlPlaneEndpoint: {type: object}
  spec.controlPlaneEndpoint.host: {type: string}
  spec.controlPlaneEndpoint.port: {type: integer}
  spec.sku: {type: object}
  spec.sku.tier: {type: string, choices: [Free, Paid, Standard], default: Free}
  spec.identity: {type: object}
  spec.identity.type: {type: string, choices: [SystemAssigned, UserAssigned], default: SystemAssigned}
  spec.identity.userAssignedIdentityResourceID: {type: string}
  spec.kubeletUserAssignedIdentity: {type: string}
  spec.virtualNetwork: {type: object}
  spec.virtualNetwork.managedByAKS: {type: boolean}
  spec.virtualNetwork.name: {type: string}
  spec.virtualNetwork.resourceGroup: {type: string}
  spec.virtualNetwork.cidrBlock: {type: string, default: 10.0.0.0/8}
  spec.virtualNetwork.subnet: {type: object}
  spec.virtualNetwork.subnet.name: {type: string}
  spec.virtualNetwork.subnet.cidrBlock: {type: string, default: 10.240.0.0/16}
  spec.virtualNetwork.subnet.serviceEndpoints: {type: array}
  'spec.virtualNetwork.subnet.serviceEndpoints.[]': {type: object}
  'spec.virtualNetwork.subnet.serviceEndpoints.[].service': {type: string, required: true}
  'spec.virtualNetwork.subnet.serviceEndpoints.[].locations': {type: array, required: true}
  'spec.virtualNetwork.subnet.serviceEndpoints.[].locations.[]': {type: string}
  spec.virtualNetwork.subnet.privateEndpoints: {type: array}
  'spec.virtualNetwork.subnet.privateEndpoints.[]': {type: object}
  'spec.virtualNetwork.subnet.privateEndpoints.[].name': {type: string, required: true}
  'spec.virtualNetwork.subnet.privateEndpoints.[].location': {type: string}
  'spec.virtualNetwork.subnet.privateEndpoints.[].customNetworkInterfaceName': {type: string}
  'spec.virtualNetwork.subnet.privateEndpoints.[].privateIPAddresses': {type: array}
  'spec.virtualNetwork.subnet.privateEndpoints.[].privateIPAddresses.[]': {type: string}
  'spec.virtualNetwork.subnet.privateEndpoints.[].applicationSecurityGroups': {type: array}
  'spec.virtualNetwork.subnet.privateEndpoints.[].applicationSecurityGroups.[]': {type: string}
  'spec.virtualNetwork.subnet.privateEndpoints.[].manualApproval': {type: boolean}
  'spec.virtualNetwork.subnet.privateEndpoints.[].privateLinkServiceConnections': {type: array, required: true}
  'spec.virtualNetwork.subnet.privateEndpoints.[].privateLinkServiceConnections.[]': {type: object}
  'spec.virtualNetwork.subnet.privateEndpoints.[].privateLinkServiceConnections.[].name': {type: string}
  'spec.virtualNetwork.subnet.privateEndpoints.[].privateLinkServiceConnections.[].privateLinkServiceID': {type: string, required: true}
  'spec.virtualNetwork.subnet.privateEndpoints.[].privateLinkServiceConnections.[].groupIDs': {type: array}
  'spec.virtualNetwork.subnet.privateEndpoints.[].privateLinkServiceConnections.[].groupIDs.[]': {type: string}
  'spec.virtualNetwork.subnet.privateEndpoints.[].privateLinkServiceConnections.[].requestMessage': {type: string}
  spec.networkPlugin: {type: string, choices: [azure, kubenet, none], default: azure}
  spec.networkPluginMode: {type: string, choices: [overlay]}
  spec.networkPolicy: {type: string, choices: [azure, calico, cilium]}
  spec.networkDataplane: {type: string, choices: [azure, cilium]}
  spec.outboundType: {type: string, choices: [loadBalancer, managedNATGateway, userAssignedNATGateway, userDefinedRouting]}
  spec.dnsServiceIP: {type: string}
  spec.loadBalancerSKU: {type: string, choices: [Basic, Standard], default: Standard}
  spec.loadBalancerProfile: {type: object}
  spec.loadBalancerProfile.managedOutboundIPs: {type: integer}
  spec.loadBalancerProfile.outboundIPPrefixes: {type: array}
  'spec.loadBalancerProfile.outboundIPPrefixes.[]': {type: string}
  spec.loadBalancerProfile.outboundIPs: {type: array}
  'spec.loadBalancerProfile.outboundIPs.[]': {type: string}
  spec.loadBalancerProfile.allocatedOutboundPorts: {type: integer}
  spec.loadBalancerProfile.idleTimeoutInMinutes: {type: integer}
  spec.apiServerAccessProfile: {type: object}
  spec.apiServerAccessProfile.authorizedIPRanges: {type: array}
  'spec.apiServerAccessProfile.authorizedIPRanges.[]': {type: string}
  spec.apiServerAccessProfile.enablePrivateCluster: {type: boolean}
  spec.apiServerAccessProfile.enablePrivateClusterPublicFQDN: {type: boolean}
  spec.apiServerAccessProfile.privateDNSZone: {type: string}
  spec.httpProxyConfig: {type: object}
  spec.httpProxyConfig.httpProxy: {type: string}
  spec.httpProxyConfig.httpsProxy: {type: string}
  spec.httpProxyConfig.noProxy: {type: array}
  'spec.httpProxyConfig.noProxy.[]': {type: string}
  spec.httpProxyConfig.trustedCa: {type: string}
  spec.aadProfile: {type: object}
  spec.aadProfile.managed: {type: boolean, required: true}
  spec.aadProfile.adminGroupObjectIDs: {type: array, required: true}
  'spec.aadProfile.adminGroupObjectIDs.[]': {type: string}
  spec.disableLocalAccounts: {type: boolean}
  spec.addonProfiles: {type: array}
  'spec.addonProfiles.[]': {type: object}
  'spec.addonProfiles.[].name': {type: string, required: true}
  'spec.addonProfiles.[].enabled': {type: boolean, required: true}
  'spec.addonProfiles.[].config': {type: object}
  'spec.addonProfiles.[].config.*': {type: string}
  spec.autoUpgradeProfile: {type: object}
  spec.autoUpgradeProfile.upgradeChannel: {type: string, choices: [node-image, none, patch, rapid, stable]}
  spec.autoscalerProfile: {type: object}
  spec.autoscalerProfile.balanceSimilarNodeGroups: {type: string, choices: ['true', 'false'], default: 'false'}
  spec.autoscalerProfile.expander: {type: string, choices: [least-waste, most-pods, priority, random], default: random}
  spec.autoscalerProfile.maxEmptyBulkDelete: {type: string, default: '10'}
  spec.autoscalerProfile.maxGracefulTerminationSec: {type: string, default: '600'}
  spec.autoscalerProfile.maxNodeProvisionTime: {type: string, default: 15m}
  spec.autoscalerProfile.maxTotalUnreadyPercentage: {type: string, default: '45'}
  spec.autoscalerProfile.newPodScaleUpDelay: {type: string, default: 0s}
  spec.autoscalerProfile.okTotalUnreadyCount: {type: string, default: '3'}
  spec.autoscalerProfile.scaleDownDelayAfterAdd: {type: string, default: 10m}
  spec.autoscalerProfile.scaleDownDelayAfterDelete: {type: string, default: 10s}
  spec.autoscalerProfile.scaleDownDelayAfterFailure: {type: string, default: 3m}
  spec.autoscalerProfile.scaleDownUnneededTime: {type: string, default: 10m}
  spec.autoscalerProfile.scaleDownUnreadyTime: {type: string, default: 20m}
  spec.autoscalerProfile.scaleDownUtilizationThreshold: {type: string, default: '0.5'}
  spec.autoscalerProfile.scanInterval: {type: string, default: 10s}
  spec.autoscalerProfile.skipNodesWithLocalStorage: {type: string, choices: ['true', 'false'], default: 'false'}
  spec.autoscalerProfile.skipNodesWithSystemPods: {type: string, choices: ['true', 'false'], default: 'true'}
  spec.oidcIssuerProfile: {type: object}
  spec.oidcIssuerProfile.enabled: {type: boolean, default: false}
  spec.securityProfile: {type: object}
  spec.securityProfile.azureKeyVaultKms: {type: object}
  spec.securityProfile.azureKeyVaultKms.enabled: {type: boolean, required: true}
  spec.securityProfile.azureKeyVaultKms.keyID: {type: string, required: true}
  spec.securityProfile.azureKeyVaultKms.keyVaultNetworkAccess: {type: string, default: Public}
  spec.securityProfile.azureKeyVaultKms.keyVaultResourceID: {type: string}
  spec.securityProfile.defender: {type: object}
  spec.securityProfile.defender.logAnalyticsWorkspaceResourceID: {type: string, required: true}
  spec.securityProfile.defender.securityMonitoring: {type: object, required: true}
  spec.securityProfile.defender.securityMonitoring.enabled: {type: boolean, required: true}
  spec.securityProfile.imageCleaner: {type: object}
  spec.securityProfile.imageCleaner.enabled: {type: boolean, required: true}
  spec.securityProfile.imageCleaner.intervalHours: {type: integer}
  spec.securityProfile.workloadIdentity: {type: object}
  spec.securityProfile.workloadIdentity.enabled: {type: boolean, required: true}
  spec.fleetsMember: {type: object}
  spec.fleetsMember.managerName: {type: string, required: true}
  spec.fleetsMember.managerResourceGroup: {type: string, required: true}
  spec.fleetsMember.name: {type: string}
  spec.fleetsMember.group: {type: string, default: default}
  spec.extensions: {type: array}
  'spec.extensions.[]': {type: object}
  'spec.extensions.[].name': {type: string, required: true}
  'spec.extensions.[].extensionType': {type: string, required: true}
  'spec.extensions.[].autoUpgradeMinorVersion': {type: boolean, default: true}
  'spec.extensions.[].version': {type: string}
  'spec.extensions.[].releaseTrain': {type: string}
  'spec.extensions.[].configurationSettings': {type: object}
  'spec.extensions.[].configurationSettings.*': {type: string}
  'spec.extensions.[].aksAssignedIdentityType': {type: string, choices: [SystemAssigned, UserAssigned]}
  'spec.extensions.[].identity': {type: string, choices: [SystemAssigned]}
  'spec.extensions.[].plan': {type: object}
  'spec.extensions.[].plan.name': {type: string}
  'spec.extensions.[].plan.product': {type: string}
  'spec.extensions.[].plan.publisher': {type: string}
  'spec.extensions.[].plan.version': {type: string}
  'spec.extensions.[].plan.promotionCode': {type: string}
  'spec.extensions.[].scope': {type: object}
  'spec.extensions.[].scope.scopeType': {type: string, required: true, choices: [Cluster, Namespace]}
  'spec.extensions.[].scope.releaseNamespace': {type: string}
  'spec.extensions.[].scope.targetNamespace': {type: string}
  spec.enablePreviewFeatures: {type: boolean, default: false}
  spec.asoManagedClusterPatches: {type: array}
  'spec.asoManagedClusterPatches.[]': {type: string}
  spec.machineTemplate: {type: object}
  spec.adoptExisting: {type: boolean}
  spec.deletionPolicy: {type: string, choices: [Delete, Orphan], default: Delete}
  spec.deletionProtection: {type: boolean}
  spec.driftPolicy: {type: string, choices: [Correct, Report], default: Correct}
  spec.powerState: {type: string, choices: [Running, Stopped]}
  spec.maintenanceWindows: {type: array}
  'spec.maintenanceWindows.[]': {type: object}
  'spec.maintenanceWindows.[].type': {type: string, required: true, choices: [Default, ClusterUpgrade, NodeOSUpgrade]}
  'spec.maintenanceWindows.[].frequency': {type: string, choices: [Daily, Weekly, Monthly], default: Weekly}
  'spec.maintenanceWindows.[].interval': {type: integer, default: 1}
  'spec.maintenanceWindows.[].dayOfWeek': {type: string, choices: [Monday, Tuesday, Wednesday, Thursday, Friday, Saturday, Sunday]}
  'spec.maintenanceWindows.[].weekIndex': {type: string, choices: [First, Second, Third, Fourth, Last]}
  'spec.maintenanceWindows.[].dayOfMonth': {type: integer}
  'spec.maintenanceWindows.[].startTime': {type: string, required: true}
  'spec.maintenanceWindows.[].durationHours': {type: integer, default: 4}
  'spec.maintenanceWindows.[].utcOffset': {type: string, default: '+00:00'}
  'spec.maintenanceWindows.[].startDate': {type: string}
  'spec.maintenanceWindows.[].notAllowedDates': {type: array}
  'spec.maintenanceWindows.[].notAllowedDates.[]': {type: object}
  'spec.maintenanceWindows.[].notAllowedDates.[].start': {type: string, required: true}
  'spec.maintenanceWindows.[].notAllowedDates.[].end': {type: string, required: true}
  spec.armOverlay: {type: object, open: true}
  spec.armOverlay.id: {type: string}
  spec.armOverlay.name: {type: string}
  spec.armOverlay.location: {type: string}
  spec.armOverlay.properties: {type: object, nullable: true, open: true}
  spec.armOverlay.properties.agentPoolProfiles: {type: array}
  'spec.armOverlay.properties.agentPoolProfiles.[]': {type: object, open: true}
  spec.armOverlay.properties.kubernetesVersion: {type: string}
  spec.armOverlay.properties.currentKubernetesVersion: {type: string}
  spec.armOverlay.properties.powerState: {type: object, nullable: true, open: true}
  spec.armOverlay.properties.powerState.code: {type: string}
  spec.armOverlay.properties.servicePrincipalProfile: {type: object, nullable: true, open: true}
  spec.armOverlay.properties.servicePrincipalProfile.secret: {type: string}
  spec.armOverlay.properties.windowsProfile: {type: object, nullable: true, open: true}
  spec.armOverlay.properties.windowsProfile.adminPassword: {type: string}
  spec.armOverlay.properties.aadProfile: {type: object, nullable: true, open: true}
  spec.armOverlay.properties.aadProfile.serverAppSecret: {type: string}
  spec.armOverlay.tags: {type: object, nullable: true}
  spec.armOverlay.tags.*: {type: string, nullable: true}
  status: {type: object, default: {observedGeneration: -1}}
  status.observedGeneration: {type: integer}
  status.conditions: {type: array}
  'status.conditions.[]': {type: object}
  'status.conditions.[].type': {type: string, required: true}
  'status.conditions.[].status': {type: string, required: true}
  'status.conditions.[].reason': {type: string}
  'status.conditions.[].message': {type: string}
  'status.conditions.[].severity': {type: string}
  'status.conditions.[].lastTransitionTime': {type: string}
  'status.conditions.[].observedGeneration': {type: integer}
  status.ready: {type: boolean}
  status.initialization: {type: object}
  status.initialization.provisioned: {type: boolean}
  status.initialization.controlPlaneInitialized: {type: boolean}
  status.initialization.infrastructureProvisioned: {type: boolean}
  status.initialization.bootstrapDataSecretCreated: {type: boolean}
  status.resourceID: {type: string}
  status.version: {type: string}
  status.activities: {type: array}
  'status.activities.[]': {type: object}
  'status.activities.[].summary': {type: string}
  'status.activities.[].since': {type: string}
  status.specDigest: {type: string}
  status.longRunningOperationStates: {type: array}
  'status.longRunningOperationStates.[]': {type: object, open: true}
  status.phase: {type: string}
  status.initialized: {type: boolean}
  status.externalManagedControlPlane: {type: boolean}
  status.autoUpgradeVersion: {type: string}
  status.oidcIssuerProfile: {type: object}
  status.oidcIssuerProfile.issuerURL: {type: string}
  status.workflowID: {type: string}
  status.desiredDigest: {type: string}
  status.upgrade: {type: object}
  status.upgrade.route: {type: array}
  'status.upgrade.route.[]': {type: string}
  status.upgrade.position: {type: integer}
  status.drift: {type: array}
  'status.drift.[]': {type: object}
  'status.drift.[].resource': {type: string}
  'status.drift.[].field': {type: string}
  'status.drift.[].declared': {type: string}
  'status.drift.[].actual': {type: string}
  status.secrets: {type: array}
  'status.secrets.[]': {type: string}
  status.configMaps: {type: array}
  'status.configMaps.[]': {type: string}
infrastructure.cluster.x-k8s.io/v1beta1 AzureManagedMachinePool:
  (resource): {scope: Namespaced, names: [azuremanagedmachinepools, ammp, cluster-api], subresources: [status]}
  apiVersion: {type: string}
  kind: {type: string}
  metadata: {type: object}
  metadata.name: {type: string}
  spec: {type: object, required: true}
  spec.name: {type: string}
  spec.mode: {type: string, required: true, choices: [System, User]}
  spec.sku: {type: string, required: true}
  spec.osType: {type: string, choices: [Linux, Windows], default: Linux}
  spec.osDiskSizeGB: {type: integer}
  spec.osDiskType: {type: string, choices: [Ephemeral, Managed], default: Managed}
  spec.kubeletDiskType: {type: string, choices: [OS, Temporary]}
  spec.maxPods: {type: integer}
  spec.availabilityZones: {type: array}
  'spec.availabilityZones.[]': {type: string}
  spec.subnetName: {type: string}
  spec.scaling: {type: object}
  spec.scaling.minSize: {type: integer, required: true}
  spec.scaling.maxSize: {type: integer, required: true}
  spec.scaleDownMode: {type: string, choices: [Deallocate, Delete], default: Delete}
  spec.scaleSetPriority: {type: string, choices: [Regular, Spot]}
  spec.spotMaxPrice: {type: int-or-string}
  spec.nodeLabels: {type: object}
  spec.nodeLabels.*: {type: string}
  spec.taints: {type: array}
  'spec.taints.[]': {type: object}
  'spec.taints.[].key': {type: string, required: true}
  'spec.taints.[].value': {type: string, required: true}
  'spec.taints.[].effect': {type: string, required: true, choices: [NoSchedule, NoExecute, PreferNoSchedule]}
  spec.additionalTags: {type: object}
  spec.additionalTags.*: {type: string}
  spec.enableUltraSSD: {type: boolean}
  spec.enableNodePublicIP: {type: boolean}
  spec.nodePublicIPPrefixID: {type: string}
  spec.enableFIPS: {type: boolean}
  spec.enableEncryptionAtHost: {type: boolean}
  spec.kubeletConfig: {type: object}
  spec.kubeletConfig.cpuManagerPolicy: {type: string, choices: [none, static]}
  spec.kubeletConfig.cpuCfsQuota: {type: boolean}
  spec.kubeletConfig.cpuCfsQuotaPeriod: {type: string}
  spec.kubeletConfig.imageGcHighThreshold: {type: integer}
  spec.kubeletConfig.imageGcLowThreshold: {type: integer}
  spec.kubeletConfig.topologyManagerPolicy: {type: string, choices: [none, best-effort, restricted, single-numa-node]}
  spec.kubeletConfig.allowedUnsafeSysctls: {type: array}
  'spec.kubeletConfig.allowedUnsafeSysctls.[]': {type: string}
  spec.kubeletConfig.failSwapOn: {type: boolean}
  spec.kubeletConfig.containerLogMaxSizeMB: {type: integer}
  spec.kubeletConfig.containerLogMaxFiles: {type: integer}
  spec.kubeletConfig.podMaxPids: {type: integer}
  spec.linuxOSConfig: {type: object}
  spec.linuxOSConfig.swapFileSizeMB: {type: integer}
  spec.linuxOSConfig.transparentHugePageEnabled: {type: string, choices: [always, madvise, never]}
  spec.linuxOSConfig.transparentHugePageDefrag: {type: string, choices: [always, defer, defer+madvise, madvise, never]}
  spec.linuxOSConfig.sysctls: {type: object}
  spec.linuxOSConfig.sysctls.fsAioMaxNr: {type: integer}
  spec.linuxOSConfig.sysctls.fsFileMax: {type: integer}
  spec.linuxOSConfig.sysctls.fsInotifyMaxUserWatches: {type: integer}
  spec.linuxOSConfig.sysctls.fsNrOpen: {type: integer}
  spec.linuxOSConfig.sysctls.kernelThreadsMax: {type: integer}
  spec.linuxOSConfig.sysctls.netCoreNetdevMaxBacklog: {type: integer}
  spec.linuxOSConfig.sysctls.netCoreOptmemMax: {type: integer}
  spec.linuxOSConfig.sysctls.netCoreRmemDefault: {type: integer}
  spec.linuxOSConfig.sysctls.netCoreRmemMax: {type: integer}
  spec.linuxOSConfig.sysctls.netCoreSomaxconn: {type: integer}
  spec.linuxOSConfig.sysctls.netCoreWmemDefault: {type: integer}
  spec.linuxOSConfig.sysctls.netCoreWmemMax: {type: integer}
  spec.linuxOSConfig.sysctls.netIpv4IPLocalPortRange: {type: string}
  spec.linuxOSConfig.sysctls.netIpv4NeighDefaultGcThresh1: {type: integer}
  spec.linuxOSConfig.sysctls.netIpv4NeighDefaultGcThresh2: {type: integer}
  spec.linuxOSConfig.sysctls.netIpv4NeighDefaultGcThresh3: {type: integer}
  spec.linuxOSConfig.sysctls.netIpv4TCPFinTimeout: {type: integer}
  spec.linuxOSConfig.sysctls.netIpv4TCPKeepaliveProbes: {type: integer}
  spec.linuxOSConfig.sysctls.netIpv4TCPKeepaliveTime: {type: integer}
  spec.linuxOSConfig.sysctls.netIpv4TCPMaxSynBacklog: {type: integer}
  spec.linuxOSConfig.sysctls.netIpv4TCPMaxTwBuckets: {type: integer}
  spec.linuxOSConfig.sysctls.netIpv4TCPTwReuse: {type: boolean}
  spec.linuxOSConfig.sysctls.netIpv4TCPkeepaliveIntvl: {type: integer}
  spec.linuxOSConfig.sysctls.netNetfilterNfConntrackBuckets: {type: integer}
  spec.linuxOSConfig.sysctls.netNetfilterNfConntrackMax: {type: integer}
  spec.linuxOSConfig.sysctls.vmMaxMapCount: {type: integer}
  spec.linuxOSConfig.sysctls.vmSwappiness: {type: integer}
  spec.linuxOSConfig.sysctls.vmVfsCachePressure: {type: integer}
  spec.asoManagedClustersAgentPoolPatches: {type: array}
  'spec.asoManagedClustersAgentPoolPatches.[]': {type: string}
  spec.providerIDList: {type: array}
  'spec.providerIDList.[]': {type: string}
  spec.replacementPolicy: {type: string, choices: [Refuse, Rotate], default: Refuse}
  spec.osSKU: {type: string}
  spec.upgradeSettings: {type: object}
  spec.upgradeSettings.maxSurge: {type: string}
  spec.upgradeSettings.maxUnavailable: {type: string}
  spec.upgradeSettings.drainTimeoutInMinutes: {type: integer}
  spec.upgradeSettings.nodeSoakDurationInMinutes: {type: integer}
  spec.upgradeSettings.undrainableNodeBehavior: {type: string, choices: [Cordon, Schedule]}
  spec.armOverlay: {type: object, open: true}
  spec.armOverlay.id: {type: string}
  spec.armOverlay.name: {type: string}
  spec.armOverlay.location: {type: string}
  spec.armOverlay.properties: {type: object, nullable: true, open: true}
  spec.armOverlay.properties.name: {type: string}
  spec.armOverlay.properties.mode: {type: string}
  spec.armOverlay.properties.orchestratorVersion: {type: string}
  spec.armOverlay.properties.currentOrchestratorVersion: {type: string}
  spec.armOverlay.properties.tags: {type: object, nullable: true}
  spec.armOverlay.properties.tags.*: {type: string, nullable: true}
  status: {type: object, default: {observedGeneration: -1}}
  status.observedGeneration: {type: integer}
  status.conditions: {type: array}
  'status.conditions.[]': {type: object}
  'status.conditions.[].type': {type: string, required: true}
  'status.conditions.[].status': {type: string, required: true}
  'status.conditions.[].reason': {type: string}
  'status.conditions.[].message': {type: string}
  'status.conditions.[].severity': {type: string}
  'status.conditions.[].lastTransitionTime': {type: string}
  'status.conditions.[].observedGeneration': {type: integer}
  status.ready: {type: boolean}
  status.initialization: {type: object}
  status.initialization.provisioned: {type: boolean}
  status.initialization.controlPlaneInitialized: {type: boolean}
  status.initialization.infrastructureProvisioned: {type: boolean}
  status.initialization.bootstrapDataSecretCreated: {type: boolean}
  status.resourceID: {type: string}
  status.version: {type: string}
  status.activities: {type: array}
  'status.activities.[]': {type: object}
  'status.activities.[].summary': {type: string}
  'status.activities.[].since': {type: string}
  status.specDigest: {type: string}
  status.longRunningOperationStates: {type: array}
  'status.longRunningOperationStates.[]': {type: object, open: true}
  status.replicas: {type: integer}
  status.followedCount: {type: integer}
  status.errorReason: {type: string}
  status.errorMessage: {type: string}
cluster.x-k8s.io/v1beta1 Cluster:
  (resource): {scope: Namespaced, names: [clusters, cl, cluster-api], subresources: [status]}
  apiVersion: {type: string}
  kind: {type: string}
  metadata: {type: object}
  metadata.name: {type: string}
  spec: {type: object}
  spec.controlPlaneRef: {type: object}
  spec.controlPlaneRef.apiVersion: {type: string}
  spec.controlPlaneRef.kind: {type: string, required: true}
  spec.controlPlaneRef.name: {type: string, required: true}
  spec.controlPlaneRef.namespace: {type: string}
  spec.controlPlaneRef.uid: {type: string}
  spec.controlPlaneRef.resourceVersion: {type: string}
  spec.controlPlaneRef.fieldPath: {type: string}
  spec.controlPlaneRef.apiGroup: {type: string}
  spec.infrastructureRef: {type: object}
  spec.infrastructureRef.apiVersion: {type: string}
  spec.infrastructureRef.kind: {type: string, required: true}
  spec.infrastructureRef.name: {type: string, required: true}
  spec.infrastructureRef.namespace: {type: string}
  spec.infrastructureRef.uid: {type: string}
  spec.infrastructureRef.resourceVersion: {type: string}
  spec.infrastructureRef.fieldPath: {type: string}
  spec.infrastructureRef.apiGroup: {type: string}
  spec.clusterNetwork: {type: object}
  spec.clusterNetwork.pods: {type: object}
  spec.clusterNetwork.pods.cidrBlocks: {type: array}
  'spec.clusterNetwork.pods.cidrBlocks.[]': {type: string}
  spec.clusterNetwork.services: {type: object}
  spec.clusterNetwork.services.cidrBlocks: {type: array}
  'spec.clusterNetwork.services.cidrBlocks.[]': {type: string}
  spec.clusterNetwork.apiServerPort: {type: integer}
  spec.clusterNetwork.serviceDomain: {type: string}
  spec.paused: {type: boolean}
  spec.controlPlaneEndpoint: {type: object}
  spec.controlPlaneEndpoint.host: {type: string}
  spec.controlPlaneEndpoint.port: {type: integer}
  spec.availabilityGates: {type: array}
  'spec.availabilityGates.[]': {type: object}
  'spec.availabilityGates.[].conditionType': {type: string, required: true}
  'spec.availabilityGates.[].polarity': {type: string}
  spec.topology: {type: object, open: true}
  status: {type: object, default: {observedGeneration: -1}}
  status.observedGeneration: {type: integer}
  status.conditions: {type: array}
  'status.conditions.[]': {type: object}
  'status.conditions.[].type': {type: string, required: true}
  'status.conditions.[].status': {type: string, required: true}
  'status.conditions.[].reason': {type: string}
  'status.conditions.[].message': {type: string}
  'status.conditions.[].severity': {type: string}
  'status.conditions.[].lastTransitionTime': {type: string}
  'status.conditions.[].observedGeneration': {type: integer}
  status.phase: {type: string}
  status.infrastructureReady: {type: boolean}
  status.initialization: {type: object}
  status.initialization.provisioned: {type: boolean}
  status.initialization.controlPlaneInitialized: {type: boolean}
  status.initialization.infrastructureProvisioned: {type: boolean}
  status.initialization.bootstrapDataSecretCreated: {type: boolean}
  status.failureReason: {type: string}
  status.failureMessage: {type: string}
  status.v1beta2: {type: object, open: true}
  status.deprecated: {type: object, open: true}
  status.controlPlaneReady: {type: boolean}
  status.controlPlane: {type: object, open: true}
  status.workers: {type: object, open: true}
  status.failureDomains: {open: true}
cluster.x-k8s.io/v1beta2 Cluster:
  (resource): {scope: Namespaced, names: [clusters, cl, cluster-api], subresources: [status]}
  apiVersion: {type: string}
  kind: {type: string}
  metadata: {type: object}
  metadata.name: {type: string}
  spec: {type: object}
  spec.controlPlaneRef: {type: object}
  spec.controlPlaneRef.apiVersion: {type: string}
  spec.controlPlaneRef.kind: {type: string, required: true}
  spec.controlPlaneRef.name: {type: string, required: true}
  spec.controlPlaneRef.namespace: {type: string}
  spec.controlPlaneRef.uid: {type: string}
  spec.controlPlaneRef.resourceVersion: {type: string}
  spec.controlPlaneRef.fieldPath: {type: string}
  spec.controlPlaneRef.apiGroup: {type: string}
  spec.infrastructureRef: {type: object}
  spec.infrastructureRef.apiVersion: {type: string}
  spec.infrastructureRef.kind: {type: string, required: true}
  spec.infrastructureRef.name: {type: string, required: true}
  spec.infrastructureRef.namespace: {type: string}
  spec.infrastructureRef.uid: {type: string}
  spec.infrastructureRef.resourceVersion: {type: string}
  spec.infrastructureRef.fieldPath: {type: string}
  spec.infrastructureRef.apiGroup: {type: string}
  spec.clusterNetwork: {type: object}
  spec.clusterNetwork.pods: {type: object}
  spec.clusterNetwork.pods.cidrBlocks: {type: array}
  'spec.clusterNetwork.pods.cidrBlocks.[]': {type: string}
  spec.clusterNetwork.services: {type: object}
  spec.clusterNetwork.services.cidrBlocks: {type: array}
  'spec.clusterNetwork.services.cidrBlocks.[]': {type: string}
  spec.clusterNetwork.apiServerPort: {type: integer}
  spec.clusterNetwork.serviceDomain: {type: string}
  spec.paused: {type: boolean}
  spec.controlPlaneEndpoint: {type: object}
  spec.controlPlaneEndpoint.host: {type: string}
  spec.controlPlaneEndpoint.port: {type: integer}
  spec.availabilityGates: {type: array}
  'spec.availabilityGates.[]': {type: object}
  'spec.availabilityGates.[].conditionType': {type: string, required: true}
  'spec.availabilityGates.[].polarity': {type: string}
  spec.topology: {type: object, open: true}
  status: {type: object, default: {observedGeneration: -1}}
  status.observedGeneration: {type: integer}
  status.conditions: {type: array}
  'status.conditions.[]': {type: object}
  'status.conditions.[].type': {type: string, required: true}
  'status.conditions.[].status': {type: string, required: true}
  'status.conditions.[].reason': {type: string}
  'status.conditions.[].message': {type: string}
  'status.conditions.[].severity': {type: string}
  'status.conditions.[].lastTransitionTime': {type: string}
  'status.conditions.[].observedGeneration': {type: integer}
  status.phase: {type: string}
  status.infrastructureReady: {type: boolean}
  status.initialization: {type: object}
  status.initialization.provisioned: {type: boolean}
  status.initialization.controlPlaneInitialized: {type: boolean}
  status.initialization.infrastructureProvisioned: {type: boolean}
  status.initialization.bootstrapDataSecretCreated: {type: boolean}
  status.failureReason: {type: string}
  status.failureMessage: {type: string}
  status.v1beta2: {type: object, open: true}
  status.deprecated: {type: object, open: true}
  status.controlPlaneReady: {type: boolean}
  status.controlPlane: {type: object, open: true}
  status.workers: {type: object, open: true}
  status.failureDomains: {open: true}
cluster.x-k8s.io/v1beta1 MachinePool:
  (resource): {scope: Namespaced, names: [machinepools, mp, cluster-api], subresources: [status, scale]}
  apiVersion: {type: string}
  kind: {type: string}
  metadata: {type: object}
  metadata.name: {type: string}
  spec: {type: object, required: true}
  spec.clusterName: {type: string, required: true}
  spec.replicas: {type: integer}
  spec.template: {type: object, required: true}
  spec.template.metadata: {type: object}
  spec.template.metadata.labels: {type: object}
  spec.template.metadata.labels.*: {type: string}
  spec.template.metadata.annotations: {type: object}
  spec.template.metadata.annotations.*: {type: string}
  spec.template.spec: {type: object, required: true}
  spec.template.spec.infrastructureRef: {type: object, required: true}
  spec.template.spec.infrastructureRef.apiVersion: {type: string}
  spec.template.spec.infrastructureRef.kind: {type: string, required: true}
  spec.template.spec.infrastructureRef.name: {type: string, required: true}
  spec.template.spec.infrastructureRef.namespace: {type: string}
  spec.template.spec.infrastructureRef.uid: {type: string}
  spec.template.spec.infrastructureRef.resourceVersion: {type: string}
  spec.template.spec.infrastructureRef.fieldPath: {type: string}
  spec.template.spec.infrastructureRef.apiGroup: {type: string}
  spec.template.spec.version: {type: string}
  spec.template.spec.clusterName: {type: string}
  spec.template.spec.bootstrap: {type: object}
  spec.template.spec.bootstrap.dataSecretName: {type: string}
  spec.template.spec.bootstrap.configRef: {type: object}
  spec.template.spec.bootstrap.configRef.apiVersion: {type: string}
  spec.template.spec.bootstrap.configRef.kind: {type: string, required: true}
  spec.template.spec.bootstrap.configRef.name: {type: string, required: true}
  spec.template.spec.bootstrap.configRef.namespace: {type: string}
  spec.template.spec.bootstrap.configRef.uid: {type: string}
  spec.template.spec.bootstrap.configRef.resourceVersion: {type: string}
  spec.template.spec.bootstrap.configRef.fieldPath: {type: string}
  spec.template.spec.bootstrap.configRef.apiGroup: {type: string}
  spec.template.spec.providerID: {type: string}
  spec.template.spec.failureDomain: {type: string}
  spec.template.spec.readinessGates: {type: array}
  'spec.template.spec.readinessGates.[]': {type: object}
  'spec.template.spec.readinessGates.[].conditionType': {type: string, required: true}
  'spec.template.spec.readinessGates.[].polarity': {type: string}
  spec.template.spec.taints: {type: array}
  'spec.template.spec.taints.[]': {type: object, open: true}
  spec.template.spec.minReadySeconds: {type: integer}
  spec.template.spec.deletion: {type: object}
  spec.template.spec.deletion.nodeDrainTimeoutSeconds: {type: integer}
  spec.template.spec.deletion.nodeVolumeDetachTimeoutSeconds: {type: integer}
  spec.template.spec.deletion.nodeDeletionTimeoutSeconds: {type: integer}
  spec.template.spec.nodeDrainTimeout: {type: string}
  spec.template.spec.nodeVolumeDetachTimeout: {type: string}
  spec.template.spec.nodeDeletionTimeout: {type: string}
  spec.providerIDList: {type: array}
  'spec.providerIDList.[]': {type: string}
  spec.failureDomains: {type: array}
  'spec.failureDomains.[]': {type: string}
  spec.minReadySeconds: {type: integer}
  status: {type: object, default: {observedGeneration: -1}}
  status.observedGeneration: {type: integer}
  status.conditions: {type: array}
  'status.conditions.[]': {type: object}
  'status.conditions.[].type': {type: string, required: true}
  'status.conditions.[].status': {type: string, required: true}
  'status.conditions.[].reason': {type: string}
  'status.conditions.[].message': {type: string}
  'status.conditions.[].severity': {type: string}
  'status.conditions.[].lastTransitionTime': {type: string}
  'status.conditions.[].observedGeneration': {type: integer}
  status.phase: {type: string}
  status.infrastructureReady: {type: boolean}
  status.initialization: {type: object}
  status.initialization.provisioned: {type: boolean}
  status.initialization.controlPlaneInitialized: {type: boolean}
  status.initialization.infrastructureProvisioned: {type: boolean}
  status.initialization.bootstrapDataSecretCreated: {type: boolean}
  status.failureReason: {type: string}
  status.failureMessage: {type: string}
  status.v1beta2: {type: object, open: true}
  status.deprecated: {type: object, open: true}
  status.bootstrapReady: {type: boolean}
  status.replicas: {type: integer}
  status.readyReplicas: {type: integer}
  status.availableReplicas: {type: integer}
  status.unavailableReplicas: {type: integer}
  status.upToDateReplicas: {type: integer}
  status.nodeRefs: {type: array}
  'status.nodeRefs.[]': {type: object, open: true}
  status.versions: {type: array}
  'status.versions.[]': {type: object, open: true}
cluster.x-k8s.io/v1beta2 MachinePool:
  (resource): {scope: Namespaced, names: [machinepools, mp, cluster-api], subresources: [status, scale]}
  apiVersion: {type: string}
  kind: {type: string}
  metadata: {type: object}
  metadata.name: {type: string}
  spec: {type: object, required: true}
  spec.clusterName: {type: string, required: true}
  spec.replicas: {type: integer}
  spec.template: {type: object, required: true}
  spec.template.metadata: {type: object}
  spec.template.metadata.labels: {type: object}
  spec.template.metadata.labels.*: {type: string}
  spec.template.metadata.annotations: {type: object}
  spec.template.metadata.annotations.*: {type: string}
  spec.template.spec: {type: object, required: true}
  spec.template.spec.infrastructureRef: {type: object, required: true}
  spec.template.spec.infrastructureRef.apiVersion: {type: string}
  spec.template.spec.infrastructureRef.kind: {type: string, required: true}
  spec.template.spec.infrastructureRef.name: {type: string, required: true}
  spec.template.spec.infrastructureRef.namespace: {type: string}
  spec.template.spec.infrastructureRef.uid: {type: string}
  spec.template.spec.infrastructureRef.resourceVersion: {type: string}
  spec.template.spec.infrastructureRef.fieldPath: {type: string}
  spec.template.spec.infrastructureRef.apiGroup: {type: string}
  spec.template.spec.version: {type: string}
  spec.template.spec.clusterName: {type: string}
  spec.template.spec.bootstrap: {type: object}
  spec.template.spec.bootstrap.dataSecretName: {type: string}
  spec.template.spec.bootstrap.configRef: {type: object}
  spec.template.spec.bootstrap.configRef.apiVersion: {type: string}
  spec.template.spec.bootstrap.configRef.kind: {type: string, required: true}
  spec.template.spec.bootstrap.configRef.name: {type: string, required: true}
  spec.template.spec.bootstrap.configRef.namespace: {type: string}
  spec.template.spec.bootstrap.configRef.uid: {type: string}
  spec.template.spec.bootstrap.configRef.resourceVersion: {type: string}
  spec.template.spec.bootstrap.configRef.fieldPath: {type: string}
  spec.template.spec.bootstrap.configRef.apiGroup: {type: string}
  spec.template.spec.providerID: {type: string}
  spec.template.spec.failureDomain: {type: string}
  spec.template.spec.readinessGates: {type: array}
  'spec.template.spec.readinessGates.[]': {type: object}
  'spec.template.spec.readinessGates.[].conditionType': {type: string, required: true}
  'spec.template.spec.readinessGates.[].polarity': {type: string}
  spec.template.spec.taints: {type: array}
  'spec.template.spec.taints.[]': {type: object, open: true}
  spec.template.spec.minReadySeconds: {type: integer}
  spec.template.spec.deletion: {type: object}
  spec.template.spec.deletion.nodeDrainTimeoutSeconds: {type: integer}
  spec.template.spec.deletion.nodeVolumeDetachTimeoutSeconds: {type: integer}
  spec.template.spec.deletion.nodeDeletionTimeoutSeconds: {type: integer}
  spec.template.spec.nodeDrainTimeout: {type: string}
  spec.template.spec.nodeVolumeDetachTimeout: {type: string}
  spec.template.spec.nodeDeletionTimeout: {type: string}
  spec.providerIDList: {type: array}
  'spec.providerIDList.[]': {type: string}
  spec.failureDomains: {type: array}
  'spec.failureDomains.[]': {type: string}
  spec.minReadySeconds: {type: integer}
  status: {type: object, default: {observedGeneration: -1}}
  status.observedGeneration: {type: integer}
  status.conditions: {type: array}
  'status.conditions.[]': {type: object}
  'status.conditions.[].type': {type: string, required: true}
  'status.conditions.[].status': {type: string, required: true}
  'status.conditions.[].reason': {type: string}
  'status.conditions.[].message': {type: string}
  'status.conditions.[].severity': {type: string}
  'status.conditions.[].lastTransitionTime': {type: string}
  'status.conditions.[].observedGeneration': {type: integer}
  status.phase: {type: string}
  status.infrastructureReady: {type: boolean}
  status.initialization: {type: object}
  status.initialization.provisioned: {type: boolean}
  status.initialization.controlPlaneInitialized: {type: boolean}
  status.initialization.infrastructureProvisioned: {type: boolean}
  status.initialization.bootstrapDataSecretCreated: {type: boolean}
  status.failureReason: {type: string}
  status.failureMessage: {type: string}
  status.v1beta2: {type: object, open: true}
  status.deprecated: {type: object, open: true}
  status.bootstrapReady: {type: boolean}
  status.replicas: {type: integer}
  status.readyReplicas: {type: integer}
  status.availableReplicas: {type: integer}
  status.unavailableReplicas: {type: integer}
  status.upToDateReplicas: {type: integer}
  status.nodeRefs: {type: array}
  'status.nodeRefs.[]': {type: object, open: true}
  status.versions: {type: array}
  'status.versions.[]': {type: object, open: true}
