"""The Compose file's own commands, variables and health checks, run without containers."""

import contextlib
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest
import yaml

from benchmarks.harness import Site, until
from tests.samples import table_for

COMPOSE = Path(__file__).parents[2] / "docker" / "compose.yaml"
SERVICES = yaml.safe_load(COMPOSE.read_text())["services"]
SECRETS = {"POSTGRES_PASSWORD": "p@ss/w:rd", "PREFECT_PASSWORD": "sesame", "PROJECT": "/srv/x"}


def test_compose_takes_the_file_but_not_without_passwords():
    if not (program := shutil.which("docker-compose")):
        pytest.skip("docker-compose is not installed")

    def config(**env):
        command = [program, "-f", COMPOSE, "--env-file", os.devnull, "--profile=cluster", "config"]
        return subprocess.run(command, env=env, capture_output=True, text=True)

    services = yaml.safe_load(config(**SECRETS).stdout)["services"]
    assert all("healthcheck" in service for service in services.values())
    ports = [port for service in services.values() for port in service.get("ports", [])]
    assert [port["host_ip"] for port in ports] == ["127.0.0.1"] * 2
    for name in SECRETS:
        assert name in config(**SECRETS | {name: ""}).stderr


class Native:
    """Gives each service loopback, free ports and a scratch folder in place of its container's."""

    def __init__(self, folder, path):
        self.site, self.path = Site(folder), path
        with contextlib.ExitStack() as stack:
            self.ports = {
                port: stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
                for port in ("5432", "5000", "4200", "8786", "8787", "8790")
            }

    def local(self, text):
        text = re.sub(r"\$\{(\w+):\?.*?\}", lambda match: SECRETS[match[1]], text)
        text = re.sub(rf"0\.0\.0\.0|\b({'|'.join(SERVICES)})(?=:\d)", "127.0.0.1", text)
        text = re.sub("|".join(self.ports), lambda match: str(self.ports[match[0]]), text)
        return re.sub("/(workspace|artifacts|home/assay)", str(self.site.home), text)

    def variables(self, name):
        own = {k: self.local(v) for k, v in SERVICES[name].get("environment", {}).items()}
        return own | {"PATH": self.path, "PREFECT_HOME": str(self.site.folder / name)}

    @contextlib.contextmanager
    def running(self, name, command=None, **options):
        command = command or [self.local(word) for word in SERVICES[name]["command"]]
        env = self.site.env | self.variables(name)
        process = psutil.Popen(command, env=env, **{"cwd": self.site.folder} | options)
        try:
            check = [self.local(word) for word in SERVICES[name]["healthcheck"]["test"][1:]]
            until(
                lambda: (
                    process.poll() is not None
                    or not subprocess.run(check, env=env, capture_output=True).returncode
                ),
                pause=2,
            )
            assert process.poll() is None, f"{name} stopped"
            yield
        finally:
            family = [process, *process.children(recursive=True)] if process.is_running() else []
            process.terminate()
            for straggler in psutil.wait_procs(family, 10)[1]:
                with contextlib.suppress(psutil.NoSuchProcess):
                    straggler.kill()


@pytest.fixture
def native(tmp_path):
    debian = sorted(map(str, Path("/usr/lib/postgresql").glob("*/bin")))
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"], *debian])
    if not shutil.which("initdb", path=path):
        pytest.skip("PostgreSQL's initdb is neither on the PATH nor in /usr/lib/postgresql")
    return Native(tmp_path, path)


@pytest.fixture
def postgres(native):
    """What the official image does at its first start. It yields a function that queries it."""
    psycopg = pytest.importorskip("psycopg")
    settings, port = native.variables("postgres"), native.ports["5432"]
    user, password = settings["POSTGRES_USER"], settings["POSTGRES_PASSWORD"]

    def execute(database, sql):
        place = {"host": "127.0.0.1", "port": port, "dbname": database}
        with psycopg.connect(user=user, password=password, autocommit=True, **place) as connection:
            cursor = connection.execute(sql)
            return cursor.description and cursor.fetchall()

    with tempfile.TemporaryDirectory() as folder:
        owner = {"cwd": folder}
        Path(folder, "password").write_text(password)
        if os.getuid() == 0:  # PostgreSQL refuses to run as root.
            shutil.chown(folder, "nobody")
            owner["user"] = "nobody"
        init = ["initdb", "data", "-U", user, "--pwfile=password", "-A", "scram-sha-256", "-N"]
        subprocess.run([*init, "-E", "UTF8"], env={"PATH": native.path}, check=True, **owner)
        command = ["postgres", "-D", "data", "-h", "127.0.0.1", "-p", str(port), "-k", ""]
        with native.running("postgres", command, **owner):
            execute("postgres", f"CREATE DATABASE {settings['POSTGRES_DB']}")
            execute("postgres", COMPOSE.with_name("databases.sql").read_text())
            yield execute


def test_the_services_retrain_on_a_cluster_and_record_it_in_postgresql(native, postgres):
    pytest.importorskip("distributed")
    site = Site(native.site.folder, native.variables("runner"))
    table_for("churn", 200).to_csv(site.folder / "data.csv", index=False)
    with contextlib.ExitStack() as stack:
        for name in ("mlflow", "prefect", "runner", "scheduler", "worker"):
            stack.enter_context(native.running(name))
        cluster = native.local("cluster=tcp://scheduler:8786")
        settings = "--target churn --algorithms logistic --trials 2 --workers 1 --name churn"
        site.run(
            "schedule", "add", "data.csv", *settings.split(), "--set", cluster, "--cron=0 0 29 2 *"
        )
        assert "Best: logistic" in site.run("trigger", "churn", "--wait")
        stranger = Site(site.folder, site.variables | {"PREFECT_API_AUTH_STRING": "assay:other"})
        assert "refused the password" in stranger.run("schedule", "list", status=1)
    aliases = postgres("mlflow", "select name, alias, version from registered_model_aliases")
    assert aliases == [("churn", "champion", 1)]
    assert postgres("prefect", "select count(*) from task_run where state_name = 'Completed'") == [
        (6,)
    ]
    assert not list(site.home.rglob("*.db"))
