"""Lanes with poison, the values made of them, and the machine on which ops act."""
