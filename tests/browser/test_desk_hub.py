"""The desk under the rules that JupyterHub adds to a user's server."""

import re

import openpyxl
from playwright.sync_api import expect

from tests.browser.desk import Desk, desk_server

# As in jupyterhub/_xsrf_utils.py and jupyterhub/singleuser/extension.py: a cookie is not enough for a
# request that a script makes, even a GET, and no page may be framed.
HUB_RULES = """
from jupyter_server.auth import IdentityProvider

class HubRules(IdentityProvider):
    def get_user(self, handler):
        headers = handler.request.headers
        if headers.get("Sec-Fetch-Mode") == "cors" and not headers.get("X-XSRFToken"):
            return None
        return super().get_user(handler)

c.ServerApp.identity_provider_class = HubRules
c.ServerApp.base_url = "/user/prof/"
c.ServerApp.tornado_settings = {"headers": {"Content-Security-Policy": "frame-ancestors 'none'"}}
"""


def test_the_desk_works_under_a_hubs_rules(page, tmp_path):
    (tmp_path / "config").mkdir()
    (tmp_path / "config/jupyter_server_config.py").write_text(HUB_RULES)
    with desk_server(tmp_path) as (course, address):
        desk = Desk(page, course, address.replace("/?", "/user/prof/desk?"))
        assert page.evaluate("fetch('desk/api/start', { redirect: 'manual' }).then(({ ok }) => ok)") is False
        desk.start_class("1re A", "Ada Roy")
        report = page.frame_locator("iframe")
        report.locator("tr").get_by_role("button", name="Ada Roy").click()
        with page.expect_popup() as feedback:
            report.locator(":popover-open").get_by_role("link").click()
        expect(feedback.value).to_have_url(re.compile("/user/prof/desk/files/.*/feedback/"))
        expect(feedback.value.locator("body")).to_contain_text("Ada Roy")
        desk.tab("Corriger")
        desk.press("Alt+t", total="4 / 4")
        desk.tab("Télécharger")
        rows = openpyxl.load_workbook(desk.download("Tableau des notes")).active.values
        assert any(6 in row for row in rows)
