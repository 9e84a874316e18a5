"""Draws a case's pictures with PyVista. A copy goes into each case, so this imports nothing of Foam-Agent.

In the case's folder, `python -m redraw OUT` draws all that `pictures.json` lists. Edit that file to change a
time, a plane or a colour map.
"""
