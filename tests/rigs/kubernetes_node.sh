# A one-node cluster. Runs as the first process of fresh namespaces, in its state folder, until standard input closes.
set -eu
[ $$ = 1 ] || { echo "start this through tests/rigs/kubernetes.py"; exit 1; }
state=$PWD
till() { until "$@" >/dev/null 2>&1; do sleep 0.1; done; }

hostname labnode
ip link set lo up
ip addr add 10.250.0.1/32 dev lo
mkdir varlib varlog sysctl cni
mount -t tmpfs run /run
mount --bind varlib /var/lib
mount --bind varlog /var/log

# Mounted anew, each hierarchy has this cluster's own control group as its root.
umount -R /sys/fs/cgroup
mount -t tmpfs cgroups /sys/fs/cgroup
while IFS=: read -r _ controllers _; do
    name=${controllers#name=}
    folder=/sys/fs/cgroup/${name:-unified}
    mkdir "$folder"
    case $controllers in
    "") mount -t cgroup2 cgroup2 "$folder" ;;
    name=*) mount -t cgroup -o "none,$controllers" cgroup "$folder" ;;
    *) mount -t cgroup -o "$controllers" cgroup "$folder" ;;
    esac
done </proc/self/cgroup

# The kubelet writes these settings, which belong to the whole host: it gets plain files instead.
for key in vm/overcommit_memory vm/panic_on_oom kernel/panic kernel/panic_on_oops kernel/keys/root_maxkeys kernel/keys/root_maxbytes; do
    cat "/proc/sys/$key" >"sysctl/${key##*/}"
    mount --bind "sysctl/${key##*/}" "/proc/sys/$key"
done
mount --make-rshared / # unshare has made every mount private, so nothing reaches the host

echo '{"cniVersion": "0.4.0", "name": "lab", "plugins": [{"type": "bridge", "bridge": "cni0", "isGateway": true,
  "ipam": {"type": "host-local", "subnet": "10.244.0.0/24"}}]}' >cni/lab.conflist

etcd --data-dir etcd --unsafe-no-fsync >etcd.log 2>&1 &
kube-apiserver --etcd-servers http://127.0.0.1:2379 --advertise-address 10.250.0.1 --service-cluster-ip-range 10.96.0.0/24 \
    --tls-cert-file tls.crt --tls-private-key-file tls.key --token-auth-file tokens.csv \
    --anonymous-auth=false --authorization-mode RBAC --kubelet-preferred-address-types InternalIP \
    --service-account-issuer https://lab.invalid --service-account-key-file tls.key \
    --service-account-signing-key-file tls.key >apiserver.log 2>&1 &
containerd -c containerd.toml >containerd.log 2>&1 &
(
    till test -S /run/containerd/containerd.sock
    for image in *.tar; do ctr -n k8s.io images import "$image"; done
    till test -e api-is-ready
    kube-controller-manager --kubeconfig inner.kubeconfig --leader-elect=false --secure-port 0 \
        --service-account-private-key-file tls.key --root-ca-file tls.crt \
        --flex-volume-plugin-dir "$state/plugins" >controllers.log 2>&1 &
    kube-scheduler --kubeconfig inner.kubeconfig --leader-elect=false --secure-port 0 >scheduler.log 2>&1 &
    kubelet --config kubelet.yaml --kubeconfig inner.kubeconfig --root-dir "$state/kubelet" \
        --cert-dir "$state/kubelet/pki" --node-ip 10.250.0.1 >kubelet.log 2>&1 &
) &
touch started
read -r _ || true
