# A real Slurm for one test. Such a test begins with
#     . "$(dirname "$0")/../support/slurm.sh"
# in place of lib.sh. It then runs as root on node1, in namespaces that end with it and that have no way out. The nodes,
# node1 and node2, have a network and a host name each, and claim 8 CPUs, 4000 MiB and 2 GPUs. A CPU comes with 100 MiB
# unless a job asks for more. As on many clusters, srun starts an MPI job only with an option: --mpi="$slurm_mpi".
# shellcheck shell=bash

private=(unshare --net --uts --ipc --pid --fork --mount-proc --kill-child)
if [[ ! ${TEST_IS_PRIVATE:-} ]] && "${private[@]}" true; then
    TEST_IS_PRIVATE=1 exec "${private[@]}" bash "$0" "$@"
fi
# shellcheck source=tests/support/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"
PATH=$PATH:/usr/sbin:/sbin
[[ ${TEST_IS_PRIVATE:-} ]] || skip "a Slurm of the test's own needs root, and namespaces"
hash slurmctld slurmd srun ip || skip "it needs Slurm and ip (Debian: slurmctld slurmd slurm-client iproute2)"

slurm_mpi=pmi2
# shellcheck disable=SC2034
[[ $MPI_NAME != openmpi ]] || slurm_mpi=pmix

make_nodes() {
    mount -t tmpfs tmpfs /run
    mount -t tmpfs tmpfs /dev/shm
    printf '%s\n' '127.0.0.1 localhost' '10.77.0.1 node1' '10.77.0.2 node2' >/run/hosts
    mount --bind /run/hosts /etc/hosts
    hostname node1
    ip netns add node2
    ip link add eth0 type veth peer name eth0 netns node2
    ip -batch - <<<$'address add 10.77.0.1/24 dev eth0\nlink set eth0 up\nlink set lo up'
    ip -netns node2 -batch - <<<$'address add 10.77.0.2/24 dev eth0\nlink set eth0 up\nlink set lo up'
}

configure_slurm() {
    unset "${!SLURM_@}" "${!SRUN_@}" "${!SALLOC_@}" "${!SBATCH_@}"
    export SLURM_CONF=/run/slurm/slurm.conf
    mkdir -p /run/slurm/{state,node1,node2}
    # The daemons then need no systemd.
    echo CgroupPlugin=cgroup/v1 >/run/slurm/cgroup.conf
    printf 'Name=gpu File=/dev/%s\n' null zero >/run/slurm/gres.conf
    cat >"$SLURM_CONF" <<END
ClusterName=prmi
SlurmctldHost=node1
SlurmUser=root
AuthType=auth/none
CredType=cred/none
StateSaveLocation=/run/slurm/state
SlurmctldPidFile=/run/slurm/slurmctld.pid
SlurmdSpoolDir=/run/slurm/%n
SlurmdPidFile=/run/slurm/%n.pid
TmpFS=/run/slurm/%n
SlurmdParameters=config_overrides
MailProg=/bin/true
MessageTimeout=60
MpiDefault=none
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=100
GresTypes=gpu
NodeName=node[1-2] CPUs=8 RealMemory=4000 Gres=gpu:2
PartitionName=test Nodes=ALL Default=YES
END
}

nodes_are_idle() {
    [[ $(sinfo --noheader --format='%D %T' 2>/dev/null) == '2 idle' ]]
}

# in_allocation OPTION... COMMAND...: salloc, with a timeout.
in_allocation() {
    timeout --verbose --foreground --kill-after=5 "$time_limit" salloc --quiet "$@" </dev/null
}

make_nodes
configure_slurm
start slurmctld slurmctld -D
wait_until grep -q 'Running as primary' slurmctld.log
start node1 slurmd -D
start node2 nsenter --net=/run/netns/node2 unshare --uts sh -c 'hostname node2 && exec slurmd -D'
wait_until nodes_are_idle
# The nodes claim more CPUs than the machine may have.
export LD_PRELOAD=$top_builddir/tests/support/yield.so OMPI_MCA_mpi_yield_when_idle=1
# Open MPI has no shared memory between nodes.
OMPI_MCA_btl+=,tcp
