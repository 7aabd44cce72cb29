route:
  receiver: ops
  group_by: [alertname]
  group_wait: 10s
  group_interval: 5m
  repeat_interval: 4h

# One cause, one message.
inhibit_rules:
  - source_matchers: ['alertname="WhysoWorkerStuck"']
    target_matchers: ['alertname="WhysoLagging"']
    equal: [topic]
  - source_matchers: ['alertname="WhysoRedisFull"']
    target_matchers: ['alertname="WhysoRedisFilling"']

# start.sh adds the webhook to this receiver, so it stays last.
receivers:
  - name: ops
