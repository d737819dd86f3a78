"""The program that carries out one run of a deployment, and dies with the runner."""

import os
import sys
from uuid import UUID

from assay.flows.launch import quick_imports
from assay.processes import end_with_parent


def main(flow_run: UUID) -> None:
    end_with_parent()
    with quick_imports():
        from prefect.client.orchestration import get_client
        from prefect.flow_engine import run_flow

        from assay.flows.draining import drain
        from assay.flows.scheduled import FLOWS
    with get_client(sync_client=True) as client:
        run = client.read_flow_run(flow_run)
        flow = FLOWS[client.read_flow(run.flow_id).name]
    run_flow(flow, run, return_type="state")
    drain()
    os._exit(0)


if __name__ == "__main__":
    main(UUID(sys.argv[1]))
