"""How the server is set up: what its administrator would have chosen."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cfkernel.lucee.jars import Jar
from cfkernel.lucee.web_root import Files, mentions

HOST_FOLDER = Path(__file__).with_name("host")
HOST_PAGES = "/cfkernel-host"
DATASOURCE = "shop"
_APPLICATION_FILES = {"application.cfc", "application.cfm"}
_LISTS_FILES = re.compile(rb"directoryList|cfdirectory|\bdirectory\s+\w+\s*=", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Database:
    """A PostgreSQL at `host:port`, which each of these datasources reaches. Only the recording of cases has one."""

    address: str
    driver: Jar
    datasources: frozenset[str]


def with_application(files: Files, database: Database | None) -> Files:
    """Gives a site that has none the application of our machine, unless its code could list that file."""
    if {name.lower() for name in files} & _APPLICATION_FILES or mentions(files, _LISTS_FILES):
        return files
    datasource = f'this.datasource = "{DATASOURCE}";' if database else ""
    # verbatim: it is CFML.
    text = f'component {{ this.name = "cfkernel"; this.sessionManagement = true; {datasource} }}'
    return {**files, "Application.cfc": text}


def configuration(stock: dict[str, Any], database: Database | None) -> dict[str, Any]:
    """The contents of .CFConfig.json: those of a stock server, with our changes."""
    ram = {"class": "lucee.runtime.cache.ram.RamCache", "custom": "timeToIdleSeconds=0&timeToLiveSeconds=0"}
    return stock | {
        "inspectTemplate": "once",
        "mappings": stock["mappings"] | {HOST_PAGES: {"physical": str(HOST_FOLDER), "topLevel": True}},
        "errorGeneralTemplate": f"{HOST_PAGES}/error.cfm",
        "errorMissingTemplate": f"{HOST_PAGES}/error.cfm",
        "caches": {"ram": ram},
        "cache": dict.fromkeys(("defaultObject", "defaultQuery", "defaultFunction"), "ram"),
        # Without one, cfmail throws. The name does not resolve, so mail stays in the spool until it is dropped.
        "mailServers": [{"smtp": "mail.invalid", "port": 25}],
        "dataSources": {name: _datasource(database) for name in database.datasources} if database else {},
    }


def _datasource(database: Database) -> dict[str, Any]:
    place = {"class": "org.postgresql.Driver", "dsn": f"jdbc:postgresql://{database.address}/postgres"}
    # Connections are cut between runs, so the pool must test them.
    return place | {"database": "postgres", "username": "postgres", "password": "", "validate": True}
