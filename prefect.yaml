# `foam-agent deploy` creates the work pool, applies this file and starts a worker. See docs/deployments.md.
name: foam-agent

# The flows are imported from the installed package, so there is no code to fetch.
pull: []

definitions:
  pool: &pool
    name: foam-agent
  # Ticks that were missed while no worker ran are dropped, not made up for.
  one_at_a_time: &one_at_a_time
    limit: 1
    collision_strategy: CANCEL_NEW

deployments:
  - name: simulate
    entrypoint: foam_agent.flows.simulate.simulate
    description: From a flow described in plain words, or as a problem, to a checked OpenFOAM result.
    work_pool: *pool

  - name: resume
    entrypoint: foam_agent.flows.recover.resume
    description: Go on with an interrupted run, wherever it was started.
    work_pool: *pool

  - name: replay
    entrypoint: foam_agent.flows.recover.replay
    description: Repeat a run from its record, with no model or key.
    work_pool: *pool

  - name: bench
    entrypoint: foam_agent.flows.benchmark.bench
    description: Run and score the tasks of a FoamBench data set, or a folder of problems with their answers.
    work_pool: *pool

  - name: nightly
    entrypoint: foam_agent.flows.benchmark.bench
    description: Solve the validation suite, and fail if an answer is wrong or too many are missed.
    work_pool: *pool
    concurrency_limit: *one_at_a_time
    parameters:
      dataset: benchmarks/problems
      at_least: 0.9
    schedules:
      - slug: nightly
        cron: "0 2 * * *"

  - name: inbox
    entrypoint: foam_agent.flows.inbox.inbox
    description: Start one run of `simulate` for each request file in the inbox folder.
    work_pool: *pool
    concurrency_limit: *one_at_a_time
    schedules:
      - slug: inbox
        interval: 300

  - name: index
    entrypoint: foam_agent.flows.index.index
    description: Build the knowledge base again if the installed tutorials have changed.
    work_pool: *pool
    concurrency_limit: *one_at_a_time
    schedules:
      - slug: weekly
        cron: "0 1 * * 0"
