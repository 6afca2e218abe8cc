"""The database between cells and copies, in commands and marking, and in the widget."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from cli.test_explore import command  # noqa: F401
from database.support import LOST_UPDATE, TABLES, rows, searched, session
from exercises.classes import save

from cfkernel.grading.exercises import read_exercises
from cfkernel.messages import say
from cfkernel.session import Options, Session, UsageError
from cfkernel.view import sql_results
from cfkernel.view.summary import Summary
from cfkernel.view.verdict import verdict

# ruff: noqa: F811

EMPTY = 'queryExecute("UPDATE jar SET n = 0 WHERE id = 1");'
HOLDER = f'thread name="a" {{ transaction {{ {EMPTY} sleep(9000000); }} }} sleep(1);'


def test_rows_stay_between_cells_and_a_copy_has_its_own():
    notebook = session()
    twin = notebook.fork()
    notebook.run(EMPTY)
    twin.run_sql("DELETE FROM jar WHERE id = 2")
    assert (rows(notebook), rows(twin)) == ([0, 100], [100])
    notebook.reset()
    assert notebook.run(EMPTY).error.hint == say("hint.db.no-table")


def test_stopping_a_thread_rolls_back_and_lets_its_waiter_go_on():
    notebook = session()
    holder = notebook.run(HOLDER)
    with pytest.raises(UsageError, match="open transaction of a"):
        notebook.run_sql("DELETE FROM jar")
    notebook.run('thread name="b" { queryExecute("UPDATE jar SET n = n + 1"); }')
    notebook.stop(holder)
    assert notebook.run('threadJoin("b");').error is None
    assert rows(notebook) == [101, 101]


def test_a_page_that_joins_a_thread_which_needs_its_row_is_stuck_and_rolled_back():
    notebook = session()
    run = notebook.run(f'transaction {{ {EMPTY} thread name="a" {{ {EMPTY} }} threadJoin(); }}')
    assert (run.error.type, rows(notebook)) == ("deadlock", [100, 100])
    assert "the row jar (id = 1)" in run.error.message


@pytest.mark.parametrize(
    ("script", "complaint"),
    [
        ("DELETE FROM jar;\nSELECT nothing FROM jar", "line 2.*42703"),
        ("DELETE FROM jar; -- INSERT\n\nINSERT INTO jobs VALUES (1)", "line 3.*23505"),
        ("BEGIN; DELETE FROM jar", "leaves a transaction open"),
        ("DELETE FROM jar; COPY jar TO 'out.txt'", "COPY"),
    ],
)
def test_a_script_that_fails_changes_nothing(script, complaint):
    notebook = session()
    with pytest.raises(UsageError, match=complaint):
        notebook.run_sql(script)
    assert rows(notebook) == [100, 100]


@pytest.mark.parametrize(
    ("code", "named"),
    [
        ('queryExecute("BEGIN");', "cftransaction"),
        ('queryExecute("SELECT 1", {}, {lazy: true});', "lazy"),
        ('queryExecute("SELECT 1", {}, {dbtype: "hql"});', "hql"),
        ('queryExecute("SELECT ?", [{value: 1, type: "clob"}]);', "clob"),
        ("queryExecute(\"COPY jar FROM 'in.txt'\");", "COPY"),
    ],
)
def test_what_we_lack_is_refused_by_name_past_any_catch(code, named):
    error = session().run(f"try {{ {code} }} catch (any e) {{}}").error
    assert (error.type, error.position.line, named in error.message) == ("unsupported", 1, True)


def test_a_replay_from_other_rows_says_so():
    schedule, notebook = session().run(LOST_UPDATE).schedule, session()
    assert notebook.run(LOST_UPDATE, Options(schedule=schedule)).notices == []
    assert say("notice.other-state") in notebook.run(LOST_UPDATE, Options(schedule=schedule)).notices


def test_rows_are_shown_as_text():
    shown = sql_results.bundle(session().run_sql("UPDATE jar SET n = 1; SELECT '<b>' AS \"<i>\", NULL AS x"))
    assert shown["text/plain"] == "UPDATE: 2 rows\n<i> | x\n----+-----\n<b> | NULL\n1 row"
    assert "<td>&lt;b&gt;</td>" in shown["text/html"]
    assert "<i>" not in shown["text/html"]


def test_a_password_is_not_in_the_trace():
    run = session().run('thread name="a" { queryExecute("SELECT 1", {}, {username: "u", password: "opensesame"}); }')
    assert "opensesame" not in json.dumps(run.trace)


def test_the_panel_has_the_holder_the_waiter_and_the_holders_own_view():
    run = session().run(f'{HOLDER} thread name="b" {{ {EMPTY} }} sleep(1);')
    shown = Summary(run.trace)
    first_rows = {
        shown.tables[row["table"]].get("owner"): (row["cells"][1], row.get("holders"), row.get("waiting"))
        for row in shown.rows.values()
        if row["cells"][0] == [{"text": "1"}]
    }
    assert first_rows == {None: ([{"text": "100"}], ["0.1"], ["0.2"]), "0.1": ([{"text": "0"}], None, None)}


def test_a_command_reads_its_sql_and_repeats_the_option(command):
    Path("tables.sql").write_bytes(b"\xef\xbb\xbf" + TABLES.replace("\n", "\r\n").encode())
    status, out, _ = command("explore", LOST_UPDATE, "--sql", "tables.sql")
    assert (status, "110" in out, "--sql tables.sql" in out) == (0, True, True)
    Path("tables.sql").write_text("SELECT 1;\nSELECT * FROM nothing", encoding="utf-8")
    status, _, err = command("run", "1", "--sql", "tables.sql")
    assert (status, "tables.sql: The database refused the SQL at line 2" in err) == (2, True)


def test_marking_runs_the_teachers_sql_above_the_check(tmp_path):
    cells = [f"%%cfsql\n{TABLES}", "%cfcheck jar --requests 2", "%%cfsql\nDROP TABLE jar"]
    assert read_exercises(save(tmp_path / "teacher.ipynb", cells))[0].sql == (TABLES,)


def test_the_kernel_starts_without_the_database():
    code = "import sys, cfkernel.jupyter.magics; sys.exit('cfkernel.sql' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_each_sql_file_is_run_and_none_is_written_over(command):
    Path("tables.sql").write_text("CREATE TABLE t (n int);", encoding="utf-8")
    Path("rows.sql").write_text("INSERT INTO t VALUES (7);", encoding="utf-8")
    page, both = 'echo(queryExecute("SELECT n FROM t").n);', ("--sql", "tables.sql", "--sql", "rows.sql")
    assert command("run", page, *both)[:2] == (0, "7")
    assert command("run", page, *both, "--html", "rows.sql")[0] == 2


def test_sql_that_we_lack_is_refused_with_its_line():
    with pytest.raises(UsageError, match=r"Line 3: .* COMMENT ON"):
        Session().run_sql("CREATE TABLE t (n int);\n-- why\nCOMMENT ON TABLE t IS 'x';")


@pytest.mark.parametrize(
    ("settings", "products"),
    [
        ('this.datasources.a = {class: "com.mysql.cj.jdbc.Driver"}; this.datasource = "a";', ["MySQL"]),
        ('this.datasource = {connectionString: "jdbc:sqlserver://db"};', ["SQL Server"]),
        ('this.datasource = {connectionString: "jdbc:postgresql://mysql/h2"};', []),
    ],
)
def test_a_datasource_for_another_product_gets_a_notice(settings, products):
    notebook = Session()
    notebook.components.define("Application", f"component {{ {settings} }}")
    notices = notebook.run('queryExecute("SELECT 1");').notices
    assert notices == [say("notice.other-database", product=each) for each in products]
    assert verdict(searched(notebook.scenario('queryExecute("SELECT 1");')), 10, [])["notes"][1:] == notices
