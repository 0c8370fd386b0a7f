"""A table t, exported and queried with its own system's client."""

import os
import shutil
import subprocess

from support import need


class Client:
    """The client of a Database. SQLite's table must lie in a file, to be seen from outside."""

    def __init__(self, database, folder):
        self.database, self.folder = database, folder

    def _command(self, encoding):
        database = self.database
        if database.dialect == "postgres":
            own = f"options=-csearch_path={database.schema} client_encoding={encoding or 'UTF8'}"
            server = f"{os.environ['PURTREE_POSTGRES']} {own}"
            return ["psql", "-Xq", "--csv", "-v", "ON_ERROR_STOP=1", server]
        if database.dialect == "mysql":
            return [
                *(os.environ.get("PURTREE_MYSQL_CLIENT", "mysql"), "--no-defaults", "--batch"),
                *("--user=root", f"--socket={os.environ['PURTREE_MYSQL']}", database.schema),
                f"--default-character-set={encoding or 'utf8mb4'}",
            ]
        return ["sqlite3", "-bail", "-csv", "-header", str(self.folder / "t.db")]

    def run(self, sql, encoding=None):
        """What the client prints for a script that was saved as UTF-8."""
        command = self._command(encoding)
        need(shutil.which(command[0]), command[0])
        done = subprocess.run(command, input=sql.encode(), capture_output=True, check=False)
        assert not done.returncode, done.stderr
        return done.stdout

    def export(self, encoding=None):
        path, rows = self.folder / "t.csv", "SELECT * FROM t ORDER BY n_"
        if self.database.dialect == "duckdb":
            self.database.run(f"COPY ({rows}) TO '{path}'")
        elif self.database.dialect == "postgres":
            self.run(rf"\copy ({rows}) TO '{path}' CSV HEADER", encoding)
        else:
            path = path.with_suffix(".tsv") if self.database.dialect == "mysql" else path
            path.write_bytes(self.run(rows, encoding))
        return path

    def answers(self, expression, encoding=None):
        query = f"SELECT {expression} AS answer FROM t ORDER BY n_;"
        if self.database.dialect == "duckdb":
            return [answer for (answer,) in self.database.run(query)]
        return self.run(query, encoding).decode().split()[1:]
