# docs/operations.md says what to do about each. Every collector reads the same gauges, hence `max`.
groups:
  - name: whyso
    rules:
      - record: whyso:answering
        expr: count by (service) (up{job="whyso"} == 1)

      - alert: WhysoServiceDown
        # A stopped container leaves Docker's DNS, so its `up` is missing, not 0.
        expr: >-
          absent(whyso:answering{service="collector"}) or absent(whyso:answering{service="reviews"})
          or absent(whyso:answering{service="clicks"}) or absent(whyso:answering{service="explain"})
          or absent(whyso:answering{service="backup"})
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "No replica of {{ $labels.service }} answers."

      - alert: WhysoDependencyUnreachable
        expr: max by (dependency) (whyso_reachable) == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "No collector can reach {{ $labels.dependency }}."

      - alert: WhysoLagging
        expr: max by (topic) (whyso_oldest_waiting_seconds) > 60
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "Events on {{ $labels.topic }} have waited {{ $value | humanizeDuration }}."

      - alert: WhysoWorkerStuck
        # The checkpoint is where it was two minutes ago, and records were waiting then as now.
        expr: >-
          max by (topic, partition) (whyso_lag_records) > 0
          and max by (topic, partition) (whyso_lag_records offset 2m) > 0
          and max by (topic, partition) (whyso_checkpoint_offset)
          == max by (topic, partition) (whyso_checkpoint_offset offset 2m)
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Nothing is being applied on {{ $labels.topic }}/{{ $labels.partition }}."

      - alert: WhysoLearningBehind
        expr: max(whyso_unlearned_batches) > 1000
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} batches of clicks are not yet in the learned links."

      - alert: WhysoDeadLetters
        expr: max(whyso_dead_letters) > 0
        labels: {severity: warning}
        annotations:
          summary: "Events that could not be read: {{ $value }}."

      - alert: WhysoReplicaMissing
        expr: max(whyso_redis_replicas) == 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Redis has no replica that could take over."

      - alert: WhysoRedisFilling
        expr: max(whyso_redis_memory_bytes / whyso_redis_max_memory_bytes) > 0.65
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "Redis is {{ $value | humanizePercentage }} full; at 75% visitors' events are refused."

      - alert: WhysoRedisFull
        expr: max(whyso_redis_memory_bytes / whyso_redis_max_memory_bytes) > 0.75
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "Redis is {{ $value | humanizePercentage }} full, so visitors' events are refused."

      - alert: WhysoBackupOld
        # The wait lets a backup that is due finish. With none at all, the time is 0.
        expr: time() - max(whyso_backup_timestamp_seconds) > max(whyso_backup_interval_seconds)
        for: 45m
        labels: {severity: critical}
        annotations:
          summary: "A backup has been due for 45 minutes, and none has succeeded."

      - alert: WhysoDiskFilling
        expr: min by (disk) (whyso_disk_free_bytes / whyso_disk_size_bytes) < 0.2
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "The disk for {{ $labels.disk }} has {{ $value | humanizePercentage }} free."

      - alert: WhysoDiskFull
        expr: min by (disk) (whyso_disk_free_bytes / whyso_disk_size_bytes) < 0.05
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "The disk for {{ $labels.disk }} has only {{ $value | humanizePercentage }} free."

      - alert: WhysoRequestsFailing
        expr: >-
          sum by (route) (rate(whyso_requests_total{status=~"5.."}[5m]))
          / sum by (route) (rate(whyso_requests_total[5m])) > 0.05
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of requests to {{ $labels.route }} fail."

      - alert: WhysoAnswersSlow
        expr: >-
          histogram_quantile(0.95,
          sum by (le) (rate(whyso_request_seconds_bucket{route="/v1/recommendations"}[5m]))) > 0.5
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "One recommendation in twenty takes over {{ $value | humanizeDuration }}."

      - alert: WhysoUnknownItems
        expr: >-
          sum(increase(whyso_unknown_item_clicks_total[1h])) / sum(increase(whyso_clicks_total[1h])) > 0.2
          and sum(increase(whyso_clicks_total[1h])) > 100
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value | humanizePercentage }} of clicks name an item that is not in the catalogue."

      - alert: WhysoWebhooksFailing
        expr: max by (source) (whyso_source_problem) == 1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "The webhooks of {{ $labels.source }} are silent or refused: whyso doctor says which."
