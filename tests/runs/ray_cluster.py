"""A Ray cluster of two nodes on loopback. It prints its address, and ends when its input does.

A line of input kills the second node.
"""

import os
import socket
import sys

ENVIRONMENT = {
    # Without this, Ray binds to the machine's outward address.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_AUTH_MODE": "token",
    # For a busy machine.
    "RAY_raylet_start_wait_time_s": "60",
    "RAY_agent_register_timeout_ms": "200000",
    "RAY_worker_register_timeout_seconds": "200",
}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def leave_out_the_dashboard():
    """`include_dashboard=False` is not enough: its process still starts, and asks cloud metadata services where it is."""
    from ray._private import node, services

    assert callable(node.Node.start_api_server)
    node.Node.start_api_server = lambda *_, **__: None
    start = services.start_ray_process

    def start_without_agent(command, kind, **options):
        # A node dies if the dashboard's agent takes 15 seconds to start, as on a busy machine.
        if kind == "raylet":
            command = [
                *command,
                "--dashboard_agent_command=sh -c cat",
                f"--dashboard_agent_listen_port={free_port()}",
            ]
        return start(command, kind, **options)

    services.start_ray_process = start_without_agent


def node_options():
    ports = {
        name: free_port() for name in ("metrics_agent_port", "metrics_export_port", "runtime_env_agent_port")
    }
    # Looking for a TPU is the other thing that can ask a metadata service.
    return ports | {"num_cpus": 1, "node_ip_address": "127.0.0.1", "resources": {"TPU": 0}}


if __name__ == "__main__":
    os.environ.update(ENVIRONMENT)
    from ray.cluster_utils import Cluster

    leave_out_the_dashboard()
    cluster = Cluster()
    try:
        cluster.add_node(**node_options(), include_dashboard=False, no_monitor=True)
        second = cluster.add_node(**node_options())
        print(f"ready {cluster.address}", flush=True)
        if sys.stdin.readline():
            cluster.remove_node(second, allow_graceful=False)
            print("killed", flush=True)
            sys.stdin.read()
    finally:
        cluster.shutdown()
