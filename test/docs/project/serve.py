# A program in another language that does its GPU work in a child.
import subprocess

subprocess.run(["node", "app.js"], check=True)
