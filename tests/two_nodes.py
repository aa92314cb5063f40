"""Run a Ray cluster of two one-core nodes on loopback, until standard input is closed.

It prints its address. A line on standard input kills the second node.
"""

import sys

from ray.cluster_utils import Cluster

from unshade.cluster.connection import without_dashboard

NOTICE_DEATH_SOON = {
    "health_check_initial_delay_ms": 0,
    "health_check_period_ms": 500,
    "health_check_failure_threshold": 2,
}

cluster = Cluster()
with without_dashboard():
    cluster.add_node(num_cpus=1, include_dashboard=False, _system_config=NOTICE_DEATH_SOON)
second = cluster.add_node(num_cpus=1)
print(cluster.address, flush=True)
for _ in sys.stdin:
    cluster.remove_node(second, allow_graceful=False)
    print("killed", flush=True)
cluster.shutdown()
