from typing import Any

from django import template
from django.template.base import NodeList, Parser, Token
from django.template.loader_tags import ExtendsNode
from django.utils.safestring import mark_safe

from sideman.sidebar import belongs_on_page, render_sidebar

register = template.Library()


@register.simple_tag(takes_context=True)
def sideman_sidebar(context: Any) -> str:
    """Places the sidebar by hand."""
    return render_sidebar(context)


@register.tag
def sideman_extends(parser: Parser, token: Token) -> ExtendsNode:
    """For this app's own templates: `extends`, then the sidebar before </body>.

    No block would do. Themes differ in their blocks, and pages replace them without block.super.
    """
    return _ExtendsWithSidebar(NodeList(), parser.compile_filter(token.split_contents()[1]))


class _ExtendsWithSidebar(ExtendsNode):
    must_be_first = False

    def render(self, context: Any) -> str:
        page = super().render(context)
        before, end, after = page.rpartition("</body>")
        if not end or "<ag-ui-chat" in page or not belongs_on_page(context):
            return page
        return mark_safe(f"{before}{render_sidebar(context)}{end}{after}")
