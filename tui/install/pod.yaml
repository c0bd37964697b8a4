# SPDX-License-Identifier: MIT
# Runs locktop on one node of a Kubernetes cluster. Fill in NODE and IMAGE, which the Dockerfile
# builds, and then:
#
#   kubectl apply -f pod.yaml
#   kubectl exec -it locktop -- locktop
apiVersion: v1
kind: Pod
metadata:
  name: locktop
spec:
  nodeName: NODE
  hostPID: true
  terminationGracePeriodSeconds: 1
  containers:
    - name: locktop
      image: IMAGE
      command: [sleep, infinity]
      securityContext:
        capabilities:
          drop: [ALL]
          add: [BPF, PERFMON, SYSLOG, SYS_PTRACE, DAC_READ_SEARCH, CHECKPOINT_RESTORE]
        # The default profiles keep a container from reading the host's processes.
        appArmorProfile: {type: Unconfined}
        seLinuxOptions: {type: spc_t}
      volumeMounts:
        - {name: cgroups, mountPath: /host/sys/fs/cgroup, readOnly: true}
  volumes:
    - name: cgroups
      hostPath: {path: /sys/fs/cgroup, type: Directory}
