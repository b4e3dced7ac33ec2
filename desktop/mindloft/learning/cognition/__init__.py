"""The five-part cognition test of OpenSI-CoSMIC: perception, memory, attention, reasoning and
anticipation.
"""
