"""Turns the data that searches return into a `reply.Reply` of bounded size, for either front.

`layout` fits hits into the room that there is. Each other module writes one kind of reply.
"""
