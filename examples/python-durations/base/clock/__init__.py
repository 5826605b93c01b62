def show_span(seconds):
    return f"{seconds}s"
