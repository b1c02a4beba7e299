JOBS = 4

fire:
	python kiln.py -j $(JOBS)
