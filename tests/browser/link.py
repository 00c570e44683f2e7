"""Drive a student's browser on the class link."""

import re

from playwright.sync_api import expect

from tests.browser.site import HOST, Site


class LinkSite(Site):
    """One tab, in which a student has typed their code."""

    patience_ms = 120_000

    def __init__(self, page, port, code):
        page.goto(f"http://{HOST}:{port}/")
        page.locator("#code").fill(code)
        page.keyboard.press("Enter")
        page.wait_for_url("**/lab/**")
        super().__init__(page, page.url)
        self.state = page.locator("#site-link-status")

    def begin(self, stage, path):
        """Open a stage's assignment from the home page."""
        self.go_home().locator(f"#site-stage-{stage} .site-step a").last.click()
        self.wait_for(path)

    def hand_in(self):
        """Click « Rendre », and return the receipt."""
        self.page.locator("#site-link-hand-in").click()
        expect(self.status).to_contain_text("est rendu. Votre reçu")
        return re.search(r"reçu\s:\s(\w{6})", self.status.inner_text())[1]

    def leave(self):
        self.page.locator("#site-link-leave").click()
        expect(self.page.locator("#code")).to_be_visible()


def stored_text(page):
    """All that a browser has stored for the link's address."""
    return page.evaluate(
        """async () => {
          const done = (request) => new Promise((give) => (request.onsuccess = () => give(request.result)));
          const found = [Object.entries(localStorage), document.cookie];
          for (const { name } of await indexedDB.databases()) {
            const database = await done(indexedDB.open(name));
            for (const store of database.objectStoreNames)
              found.push(await done(database.transaction(store).objectStore(store).getAll()));
            database.close();
          }
          return JSON.stringify(found);
        }"""
    )
