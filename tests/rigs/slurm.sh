#!/bin/bash
# The first process of a private Slurm's namespaces: slurm.sh FOLDER NODES ACCOUNTING(0 or 1) [LINE OF slurm.conf...]
set -eu
D=$1 NODES=$2 ACCOUNTING=$3 ME=$(id -un)
shift 3
export PATH=/usr/sbin:/usr/bin:/sbin:/bin SLURM_CONF=$D/slurm.conf
cd "$D"
mkdir -p state log run dev login-only disks
# What is mounted below it later reaches the nodes too.
mount --bind disks disks
mount --make-shared disks
hostname ctl
ip link set lo up
ip addr add 192.0.2.1/32 dev lo # getaddrinfo finds nothing without an address outside 127/8

wait_for() {
    for _ in $(seq 1200); do "$@" >/dev/null 2>&1 && return; sleep 0.1; done
    echo "gave up waiting for: $*"; tail -n 5 log/*; exit 1
}

cat >slurm.conf <<END
ClusterName=lab
SlurmctldHost=ctl(127.0.0.1)
SlurmUser=$ME
SlurmdUser=$ME
AuthInfo=socket=$D/run/munge.sock
StateSaveLocation=$D/state
SlurmdSpoolDir=$D/spool/%n
SlurmctldPidFile=$D/run/ctld.pid
SlurmdPidFile=$D/run/%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MailProg=/bin/true
MpiDefault=none
ReturnToService=2
KillWait=10
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=900
GresTypes=gpu
NodeName=n[1-$NODES] NodeHostname=ctl NodeAddr=127.0.0.1 Port=[17001-$((17000 + NODES))] CPUs=4 RealMemory=4000 Gres=gpu:fake:2 Features=fast
PartitionName=main Nodes=ALL Default=YES MaxTime=300
END
printf '%s\n' "$@" >>slurm.conf
# They must be character devices, or Slurm leaves CUDA_VISIBLE_DEVICES unset.
ln -sf /dev/null dev/gpu0
ln -sf /dev/zero dev/gpu1
echo "Name=gpu Type=fake File=$D/dev/gpu[0-1] Flags=nvidia_gpu_env" >gres.conf
case $(slurmd -V) in *" 22."*) ;; *) echo CgroupPlugin=disabled >cgroup.conf ;; esac

(umask 077; head -c 128 /dev/urandom >munge.key)
munged -F --force --origin=127.0.0.1 --key-file="$D/munge.key" --socket="$D/run/munge.sock" \
    --pid-file="$D/run/munge.pid" --seed-file="$D/run/seed" >log/munged 2>&1 &
wait_for test -S run/munge.sock

if [ "$ACCOUNTING" = 1 ]; then
    cat >>slurm.conf <<END
AccountingStorageType=accounting_storage/slurmdbd
AccountingStorageHost=127.0.0.1
AccountingStoragePass=$D/run/munge.sock
AccountingStorageTRES=gres/gpu
END
    (umask 077; cat >slurmdbd.conf) <<END
AuthInfo=socket=$D/run/munge.sock
DbdHost=localhost
SlurmUser=$ME
PidFile=$D/run/dbd.pid
StorageType=accounting_storage/mysql
StorageHost=127.0.0.1
StorageUser=slurm
END
    mariadb-install-db --no-defaults --datadir="$D/db" --user="$ME" --skip-test-db >log/install-db 2>&1
    printf '%s\n' "create user slurm@'127.0.0.1';" "grant all on slurm_acct_db.* to slurm@'127.0.0.1';" >init.sql
    mariadbd --no-defaults --datadir="$D/db" --user="$ME" --socket="$D/run/db.sock" --bind-address=127.0.0.1 \
        --skip-name-resolve --innodb-flush-log-at-trx-commit=0 --init-file="$D/init.sql" >log/mariadbd 2>&1 &
    wait_for mariadb --no-defaults -h127.0.0.1 -uslurm -e 'select 1'
    LD_LIBRARY_PATH=${SLURMDBD_LIBRARY_PATH:-} slurmdbd -D >log/slurmdbd 2>&1 &
    wait_for sacctmgr -n list cluster
fi

# A test that stops the controller creates `hold`, and removes it to have the controller back.
while :; do
    [ -e hold ] || slurmctld -D >>log/slurmctld 2>&1 || true
    sleep 0.1
done &
for number in $(seq "$NODES"); do
    mkdir -p "spool/n$number"
    # Nodes have a `login-only` of their own.
    unshare --mount --propagation unchanged sh -c 'mount -t tmpfs none login-only && exec slurmd -D -N "$0"' "n$number" >"log/n$number" 2>&1 &
done
all_idle() { [ "$(sinfo -h -N -p main -o %T | grep -cx idle)" = "$NODES" ]; }
wait_for all_idle
touch ready
cat >/dev/null # Until the test process is gone. The kernel then ends everything in here.
