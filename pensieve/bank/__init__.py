"""The folder on disk: finding it, reading notes, scope, config and safe writes."""

NAME = ".pensieve"
