$(eval $(call unit-test,tests/isa/classify_test,,-lcapstone))
