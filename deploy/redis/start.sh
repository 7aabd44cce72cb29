#!/bin/sh
# Redis skips a step that a crash left half written, but keeps its first commands in the file, and the
# start after that runs them. So the step is cut off first. The workers read it again from Kafka.
manifest=appendonlydir/appendonly.aof.manifest
[ ! -f "$manifest" ] || echo y | redis-check-aof --fix "$manifest"
exec docker-entrypoint.sh "$@"
