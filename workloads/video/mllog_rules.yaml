# Rules for the log of a video run, which MLPerf has none for. README.md says how to apply them.

- BEGIN:
    CODE: "s.update(phase='before', evaluations=0, scores=0)"

- KEY: {NAME: submission_benchmark, REQ: EXACTLY_ONE, CHECK: "v['value'] == 'video'"}
- KEY: {NAME: submission_org, REQ: EXACTLY_ONE, CHECK: "v['value'] != ''"}
- KEY: {NAME: submission_platform, REQ: EXACTLY_ONE, CHECK: "v['value'] != ''"}
- KEY: {NAME: submission_division, REQ: EXACTLY_ONE, CHECK: "v['value'] == 'open'"}
- KEY: {NAME: submission_status, REQ: EXACTLY_ONE}
- KEY: {NAME: cache_clear, REQ: AT_LEAST_ONE}
- KEY: {NAME: seed, REQ: EXACTLY_ONE}

- KEY: {NAME: global_batch_size, REQ: EXACTLY_ONE, CHECK: "v['value'] > 0"}
- KEY: {NAME: gradient_accumulation_steps, REQ: EXACTLY_ONE, CHECK: "v['value'] > 0"}
- KEY: {NAME: goals_per_sample, REQ: EXACTLY_ONE, CHECK: "v['value'] > 0"}
- KEY: {NAME: opt_name, REQ: EXACTLY_ONE, CHECK: "v['value'] == 'adamw'"}
- KEY: {NAME: opt_base_learning_rate, REQ: EXACTLY_ONE, CHECK: "v['value'] > 0"}
- KEY: {NAME: opt_learning_rate_warmup_steps, REQ: EXACTLY_ONE}
- KEY: {NAME: opt_adamw_beta_1, REQ: EXACTLY_ONE}
- KEY: {NAME: opt_adamw_beta_2, REQ: EXACTLY_ONE}
- KEY: {NAME: opt_adamw_epsilon, REQ: EXACTLY_ONE}
- KEY: {NAME: opt_adamw_weight_decay, REQ: EXACTLY_ONE}
- KEY: {NAME: opt_gradient_clip_norm, REQ: EXACTLY_ONE}
- KEY: {NAME: ema_decay, REQ: EXACTLY_ONE}

- KEY:
    NAME: init_start
    REQ: EXACTLY_ONE
    CHECK: "s['phase'] == 'before'"
    POST: "s['phase'] = 'init'"
- KEY:
    NAME: init_stop
    REQ: EXACTLY_ONE
    CHECK: "s['phase'] == 'init'"
    POST: "s['phase'] = 'ready'"
- KEY:
    NAME: run_start
    REQ: EXACTLY_ONE
    CHECK: "s['phase'] == 'ready'"
    POST: "s['phase'] = 'running'"

- KEY: {NAME: train_samples, REQ: EXACTLY_ONE, CHECK: "v['value'] > 0"}
- KEY: {NAME: eval_samples, REQ: EXACTLY_ONE, CHECK: "v['value'] > 0"}
- KEY: {NAME: block_start, REQ: AT_LEAST_ONE, CHECK: "s['phase'] == 'running'"}
- KEY: {NAME: block_stop, REQ: AT_LEAST_ONE, CHECK: "s['phase'] == 'running'"}

- KEY:
    NAME: eval_start
    REQ: AT_LEAST_ONE
    CHECK: ["s['phase'] == 'running'", "s['evaluations'] == s['scores']"]
    POST: "s['evaluations'] += 1"
- KEY:
    NAME: eval_accuracy
    REQ: AT_LEAST_ONE
    CHECK: ["s['phase'] == 'running'", "v['value'] >= 0", "'epoch_num' in v['metadata']"]
    POST: "s['scores'] += 1"
- KEY: {NAME: eval_stop, REQ: AT_LEAST_ONE, CHECK: "s['evaluations'] == s['scores']"}

- KEY:
    NAME: run_stop
    REQ: EXACTLY_ONE
    CHECK: ["s['phase'] == 'running'", "v['metadata']['status'] == 'success'"]
    POST: "s['phase'] = 'stopped'"
