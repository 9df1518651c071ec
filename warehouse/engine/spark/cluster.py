"""Connects to a Spark cluster, and translates its errors."""

import atexit
import logging
import os
import re
import shutil
import socket
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlsplit

from py4j.protocol import Py4JError  # type: ignore[import-untyped]
from pyspark.errors import AnalysisException, PySparkException
from pyspark.sql import SparkSession

from warehouse.errors import DataError, UsageError, WarehouseError

PORTS = {"spark": 7077, "sc": 15002}
CONNECT_TIMEOUT = 10  # seconds
EXECUTOR_LOST = re.compile(
    r"ExecutorLostFailure|CHECKPOINT_RDD_BLOCK_ID_NOT_FOUND|FetchFailed|Master removed our application"
)

LOGGING = Path(__file__).with_name("log4j2.properties")
REMOTE_SETTINGS = {"spark.log.level": "OFF"}
LOCAL_SETTINGS = {
    "spark.driver.host": "127.0.0.1",
    "spark.driver.bindAddress": "127.0.0.1",
    "spark.driver.defaultJavaOptions": f"-Dlog4j2.configurationFile={LOGGING.as_uri()}",
    "spark.driver.memory": "4g",
    "spark.ui.enabled": "false",
    "spark.sql.shuffle.partitions": str(os.cpu_count() or 2),
}


def is_local(url: str | None) -> bool:
    return url is None or url.startswith("local")


@contextmanager
def connected(url: str | None, config: Mapping[str, str | bool]) -> Iterator[SparkSession]:
    """A Spark session with its own views and settings. A JVM that this starts lives until the process ends."""
    for name in ("SQLQueryContextLogger", "DataFrameQueryContextLogger"):  # they print each error as JSON
        logging.getLogger(name).disabled = True
    warnings.filterwarnings("ignore", "PySpark does not yet fully support pandas")  # no frame is made here
    _require_reachable(url or "")
    if url and url.startswith("sc://"):
        from pyspark.sql.connect.client.retries import DefaultPolicy

        with translated_errors():
            remote = SparkSession.builder.remote(url).config(map=dict(config)).create()
            remote.client.set_retry_policies([DefaultPolicy(max_retries=5)])
        try:
            yield remote
        finally:
            with suppress(PySparkException):
                remote.stop()
    else:
        with translated_errors():
            session = _driver(url, config).newSession()
            for key in filter(session.conf.isModifiable, config):  # the driver may be older than these settings
                session.conf.set(key, config[key])
        yield session


@contextmanager
def translated_errors() -> Iterator[None]:
    """Turns Spark's errors, with their Java stack traces, into one-line warehouse errors."""
    try:
        yield
    except (PySparkException, Py4JError, ConnectionError) as error:
        raise _explained(error) from error


def _explained(error: Exception) -> WarehouseError:
    text = str(error)
    if EXECUTOR_LOST.search(text):
        return DataError("Spark lost an executor, and the work with it. Nothing was stored. Run again.")
    lines = [line.strip(": ") for line in text.splitlines() if line and not line.startswith("An error occurred while")]
    reason = re.split(r" SQLSTATE|; line \d", lines[0])[0][:500] if lines else type(error).__name__
    if isinstance(error, AnalysisException):
        return UsageError(f"Spark cannot run this: {reason}")
    return DataError(f"Spark failed, and nothing was stored: {reason}")


def _driver(url: str | None, config: Mapping[str, str | bool]) -> SparkSession:
    if running := SparkSession.getActiveSession():
        if url not in (None, running.conf.get("spark.master")):
            raise UsageError(f"This process is a driver for {running.conf.get('spark.master')}, so not for {url}.")
        return running
    if not (os.environ.get("JAVA_HOME") or shutil.which("java")):
        raise UsageError("Spark needs Java 17 or later. Install it, or set JAVA_HOME.")
    if is_local(url):
        os.environ.setdefault("SPARK_LOCAL_IP", "127.0.0.1")
    settings = {
        "spark.ui.showConsoleProgress": "false",
        **(LOCAL_SETTINGS if is_local(url) else REMOTE_SETTINGS),
        **config,
    }
    session = SparkSession.builder.appName("Lodestar").master(url or "local[*]").config(map={**settings}).getOrCreate()
    atexit.register(_stop, session)
    return session


def _stop(session: SparkSession) -> None:
    with suppress(Py4JError, ConnectionError):
        session.stop()


def _require_reachable(url: str) -> None:
    """Fails fast, where Spark would retry for minutes. A URL may list standby masters, and may hold a token."""
    scheme, _, rest = url.partition("://")
    if scheme not in PORTS:
        return
    hosts, reason = re.split("[/;]", rest)[0], ""
    for host in hosts.split(","):
        try:
            address = urlsplit(f"//{host}")
            socket.create_connection((address.hostname or "", address.port or PORTS[scheme]), CONNECT_TIMEOUT).close()
        except ValueError:
            raise UsageError(f'"{host}" in the URL of the Spark cluster is not a host and a port.') from None
        except OSError as error:
            reason = error.strerror or str(error)
        else:
            return
    raise DataError(
        f"Cannot reach the Spark cluster at {scheme}://{hosts} ({reason}). Check its URL, and that it is up."
    )
