#!/usr/bin/env bash
# Runs a command beside a one-node SLURM on loopback with two fake GPUs. Needs root, and Debian's slurm-wlm and munge.
set -euo pipefail

# The executor's inner srun ignores SLURM_CONF, so the configuration has to be linked into the system's folder.
system=${SLURM_SYSTEM_FOLDER:-/etc/slurm}
refuse() { echo "make test-slurm: $1" >&2; exit 1; }
for own in "$system/slurm.conf" "$system/gres.conf" /run/slurm/conf "${SLURM_CONF:-}"; do
  if [[ -e $own || -L $own ]]; then refuse "this machine has a SLURM configuration of its own ($own); leaving it alone"; fi
done
for program in slurmctld slurmd munged; do
  command -v "$program" > /dev/null || refuse "$program is missing; install slurm-wlm and munge"
done
if pgrep -x 'slurm(ctl)?d' > /dev/null; then refuse "SLURM is already running here; leaving it alone"; fi
[[ $(id -u) == 0 ]] || refuse "the test cluster needs root"

dir=$(mktemp -d)
stop() {
  scancel --user root 2> /dev/null || true
  for name in slurmd slurmctld munged; do
    if [[ -s $dir/$name.pid ]]; then
      pid=$(< "$dir/$name.pid")
      kill "$pid" 2> /dev/null && timeout 15 tail --pid "$pid" -s 0.2 -f /dev/null || true
    fi
  done
  rm -f "$system/slurm.conf" "$system/gres.conf"
  rm -rf "$dir"
}
trap stop EXIT
trap 'exit 130' INT TERM

chmod 755 "$dir"
mkdir -p "$dir"/{state,spool,dev} "$system"
ln -s /dev/null "$dir/dev/gpu0"
ln -s /dev/zero "$dir/dev/gpu1"
host=$(hostname -s)
cat > "$dir/slurm.conf" << CONF
ClusterName=test
SlurmctldHost=$host(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket=$dir/munge.sock
StateSaveLocation=$dir/state
SlurmdSpoolDir=$dir/spool
SlurmctldPidFile=$dir/slurmctld.pid
SlurmdPidFile=$dir/slurmd.pid
SlurmctldLogFile=$dir/slurmctld.log
SlurmdLogFile=$dir/slurmd.log
MailProg=$(type -P true)
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
ReturnToService=2
MinJobAge=3600
MessageTimeout=2
PreemptType=preempt/partition_prio
PreemptMode=CANCEL
GresTypes=gpu
NodeName=$host NodeAddr=127.0.0.1 CPUs=8 RealMemory=64000 Gres=gpu:fake:2
PartitionName=cpu Nodes=ALL Default=YES MaxTime=INFINITE State=UP
PartitionName=gpu Nodes=ALL MaxTime=INFINITE State=UP
PartitionName=urgent Nodes=ALL MaxTime=INFINITE State=UP PriorityTier=2
CONF
echo "Name=gpu Type=fake File=$dir/dev/gpu[0-1]" > "$dir/gres.conf"
ln -s "$dir/slurm.conf" "$dir/gres.conf" "$system/"

mungekey -c -k "$dir/munge.key"
munged --key-file "$dir/munge.key" --socket "$dir/munge.sock" --pid-file "$dir/munged.pid" \
  --log-file "$dir/munged.log" --seed-file "$dir/munged.seed"
slurmctld
slurmd
for _ in {1..60}; do
  [[ $(sinfo --noheader --partition cpu --format %t 2> /dev/null) == idle ]] && ready=1 && break
  sleep 0.5
done
[[ -n ${ready:-} ]] || { tail "$dir"/*.log >&2; refuse "the test cluster did not start"; }
"$@"
