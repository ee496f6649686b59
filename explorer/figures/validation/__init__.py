"""The views of a Report, shared by the compare dashboard, the written report and the lessons."""
