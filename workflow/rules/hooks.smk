# Where the workflow reaches into Snakemake, because no setting can do the job, and what it says as it starts and ends.

# With a rate limit, Snakemake's scheduler sets one more repeating timer for each finished job, and soon takes a whole
# core. No profile can turn the limit off. Its default of 100 jobs a second is never reached here, so it is dropped.
rate = workflow.scheduling_settings and workflow.scheduling_settings.max_jobs_per_timespan
if rate and (rate.max_jobs, rate.timespan) == (100, 1):
    workflow.scheduling_settings.max_jobs_per_timespan = None

if find_spec("snakemake_executor_plugin_slurm"):
    slurm.mend()

# Snakemake starts a script with this path unquoted, so a Python in a folder with a space must be found by its name.
if shlex.quote(sys.executable) != sys.executable:
    os.environ.update(PATH=os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()]))
    sys.executable = Path(sys.executable).name

# `deltaparse profile` asks for this lock in place of Snakemake's.
if workflow.is_main_process and (lock_file := os.environ.get("DELTAPARSE_LOCK")):
    LOCK = guard.hold_lock(Path(lock_file))


def as_planned(job):
    local = set(job.input.get("local", []))
    script = job.rule.script and Path(job.rule.basedir.join(job.rule.script).get_path_or_uri(True))
    return Planned(
        record=Path(job.output.record),
        settings=job.params.get("settings", {}),
        inputs=[Path(path) for path in job.input if path not in local],
        script=script if script and script.is_file() else None,
        is_costly=is_flagged(job.output.record, "update"),
    )


def recording_jobs(dag):
    return [job for job in dag.jobs if "record" in job.output.keys()]


def stale_jobs(dag):
    """Each with why. With `--rerun-triggers mtime` the user asks that only times count."""
    if RerunTrigger.PARAMS not in workflow.rerun_triggers:
        return {}
    records = Records()
    reasons = {job: records.why_stale(as_planned(job)) for job in recording_jobs(dag)}
    return {job: reason for job, reason in reasons.items() if reason}


def forcing_stale_jobs(decide_what_runs):
    """Snakemake has no hook between building its graph and deciding which jobs run."""

    async def decide(dag, *arguments, **options):
        if workflow.is_main_process:
            dag.forcefiles.update(job.output.record for job in stale_jobs(dag))
        await decide_what_runs(dag, *arguments, **options)

    return decide


DAG.update_needrun = forcing_stale_jobs(DAG.update_needrun)


def is_shard(job):
    return {"dataset", "scorer", "shard", "shards"} <= set(job.wildcards.keys())


def pending_shards():
    jobs = workflow.dag.needrun_jobs(exclude_finished=False)
    wildcards = [job.wildcards for job in jobs if is_shard(job)]
    return sorted((shard.dataset, shard.scorer, int(shard.shards)) for shard in wildcards)


def say_what_is_left_out():
    for notice in plans.paper.left_out():
        print(f"deltaparse: {notice}", file=sys.stderr)


@atexit.register
def print_the_cost_of_a_dry_run():
    """A dry run calls no `onstart`. `deltaparse cost` asks for a copy in a file."""
    if workflow.dryrun and workflow.dag:
        say_what_is_left_out()
        cost = estimate(costs, pending_shards(), plans.paper.dataset)
        print(cost)
        if copy := os.environ.get("DELTAPARSE_ESTIMATE"):
            Path(copy).write_text(f"{cost}\n")


@atexit.register
def check_the_results():
    """Snakemake sees only whether files exist, and calls no `onsuccess` when it has nothing to do."""
    ran = workflow.is_main_process and workflow.executor_plugin and not workflow.dryrun
    # A graph with nothing to do has a length of 0, and so counts as false.
    if ran and workflow.dag is not None and not any(workflow.dag.needrun_jobs()):
        reasons = stale_jobs(workflow.dag)
        guard.exit_if_damaged({Path(job.output.record): reasons.get(job) for job in recording_jobs(workflow.dag)})


onstart:
    GPU_NOTE.unlink(missing_ok=True)
    say_what_is_left_out()
    if pending := pending_shards():
        print(estimate(costs, pending, plans.paper.dataset), file=sys.stderr)
        wants_gpu = inventory.config.require_gpu and inventory.config.device != "cpu"
        if wants_gpu and workflow.local_exec:
            guard.require_gpu()
    fetches = (job for job in workflow.dag.needrun_jobs() if set(job.wildcards.keys()) == {"model"})
    guard.require_models(inventory.model_files[job.wildcards.model] for job in fetches)


onsuccess:
    print(f"deltaparse: done; the results are in {RESULTS}", file=sys.stderr)
    for job in workflow.dag.jobs:
        if "document" in job.output.keys():
            print(f"deltaparse: start with {job.output.document}", file=sys.stderr)
