"""Throwaway machines for missions, behind one seam."""
