"""Throwaway Linux and Docker machines for missions, behind one interface."""
