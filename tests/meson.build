subdir('bench')
subdir('unit')
subdir('fuzz')
