#!/bin/sh
# Prints the alerts as a rule file, for a Prometheus without the Operator.
exec sed '1,/^spec:/d' "$(dirname "$0")/alerts.yaml"
