from fairbench.cli.app import app

app(prog_name="fairbench")
