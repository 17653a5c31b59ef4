"""hermes-tui as an agent of the Harbor harness. Written for Harbor 0.26, and not run."""

import os
import shlex

from harbor.agents.capabilities import AgentCapabilities
from harbor.agents.installed.base import BaseInstalledAgent
from harbor.agents.installed.node_install import nvm_node_install_snippet

WITH_NODE = '. "$HOME/.nvm/nvm.sh";'


class HermesTui(BaseInstalledAgent):
    capabilities = AgentCapabilities(atif=True)

    @staticmethod
    def name():
        return "hermes-tui"

    async def install(self, environment):
        await self.ensure_system_dependencies(environment, ("curl",))
        await environment.upload_file(os.environ["HERMES_TUI_TARBALL"], "/tmp/hermes-tui.tgz")
        await self.exec_as_agent(environment, f"{nvm_node_install_snippet()} && npm install -g /tmp/hermes-tui.tgz")

    async def run(self, instruction, environment, context):
        provider, model = self.model_name.split("/", 1)
        # The container is the sandbox. The space keeps a task that starts with a slash from being a command.
        words = ["-z", f" {instruction}", "--provider", provider, "-m", model, "--yolo", "--result-json"]
        await self.exec_as_agent(
            environment,
            f"{WITH_NODE} hermes-tui {shlex.join(words)} </dev/null >/logs/agent/result.json; "
            "hermes-tui sessions export latest --format atif -o /logs/agent/trajectory.json "
            "&& chmod -R a+rX /logs/agent/trajectory.json*",
        )
