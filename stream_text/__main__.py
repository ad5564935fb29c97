from stream_text.cli import main

main()
