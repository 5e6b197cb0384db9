from django import template

from kb.groups import own_names

register = template.Library()
register.simple_tag(own_names, name="own_groups")
