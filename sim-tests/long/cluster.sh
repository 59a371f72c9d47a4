# shellcheck shell=bash disable=SC2154
# Shards a check with GNU parallel, and with a Slurm of one node on loopback. Both must give the report of one run.
install_packages parallel slurm-wlm munge
cd "$work" || exit
cp -r "$root/traces" cases
# One golden is spoilt, so that the verdicts are not all alike.
sed -i 's/ 5, 7, 7, 6,/ 5, 7, 7, 0,/' cases/kernels/kernels.case.toml
fails() {
  local status=0
  "$@" >/dev/null 2>&1 || status=$?
  ((status == 1))
}
fails "$TILESIM" check cases --json whole.json

parallel --will-cite "$TILESIM" check cases --jobs 1 --shard {}/4 --json shard-{}.json ::: 1 2 3 4 >/dev/null 2>&1 || true
fails "$TILESIM" merge shard-*.json --json parallel.json
cmp whole.json parallel.json

export SLURM_CONF=$work/slurm.conf
node=$(hostname -s)
cat >"$SLURM_CONF" <<CONF
ClusterName=tilesim
SlurmctldHost=$node(127.0.0.1)
SlurmctldPort=16817
SlurmdPort=16818
CommunicationParameters=NoInAddrAny,NoCtldInAddrAny
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
AuthInfo=socket=$work/munge.socket
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
NodeName=$node NodeAddr=127.0.0.1 CPUs=2
PartitionName=main Nodes=ALL Default=YES
CONF
mkdir state spool
head -c 128 /dev/urandom >munge.key
chmod 600 munge.key
trap 'kill $(jobs -p) 2>/dev/null; wait' EXIT
PATH=$PATH:/usr/sbin
munged --foreground --force --socket munge.socket --key-file munge.key --pid-file munged.pid --seed-file munged.seed 2>munged.log &
until [[ -S munge.socket ]]; do sleep 0.1; done
slurmctld -D >slurmctld.log 2>&1 &
slurmd -D >slurmd.log 2>&1 &
timeout 60 sh -c 'until sinfo -h -o %t 2>/dev/null | grep -qx idle; do sleep 0.5; done' || { tail ./*.log; exit 1; }

fails timeout 300 sbatch --wait --array=1-4 "$root/scripts/slurm-array.sh" reports cases
fails "$TILESIM" merge reports/shard-*.json --json slurm.json
cmp whole.json slurm.json

# The commands of docs/ci.md.
rm -r reports
ln -s "$root/scripts" "$root/traces" .
PATH=$root/build:$PATH timeout 300 bash -ec "$(blocks bash "$root/docs/ci.md")"
test -s report.xml
echo "GNU parallel and Slurm both gave the report of one run."
