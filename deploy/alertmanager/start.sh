#!/bin/sh
# Alertmanager reads no variables, so the webhook is written into a copy of its configuration.
set -eu
config=$(mktemp)
cat "$(dirname "$0")/alertmanager.yml" > "$config"
if [ -n "${ALERT_WEBHOOK_URL:-}" ]; then
    printf '    webhook_configs:\n      - url: >-\n          %s\n' "$ALERT_WEBHOOK_URL" >> "$config"
else
    echo "ALERT_WEBHOOK_URL is not set in .env, so alerts reach nobody" >&2
fi
exec alertmanager --config.file="$config" "$@"
